// Which rank of a job holds the others up.
//
// Ranks that exchange results all take about as long over a step, because the quick ones wait inside their collectives.
// So ranks are compared by their own time: a step's length, less the communication that no computation hides.
#pragma once

#include "profile/analysis/communication.h"

namespace tilecheck::profile {

Nanoseconds own_time(const StepOverlap& step);

struct RankTimes {
  OverlapTable table;
  StepOverlap mean{};      // Over the job's steps. All zero if it lacks one.
  std::string unjudged{};  // Why its times may be too low, if they may.
};

struct Straggler {
  std::size_t slowest = 0;  // These two are positions among the ranks.
  std::size_t typical = 0;  // The median of the others.
  std::int64_t steps_slowest = 0;
};

struct JobTimes {
  std::vector<std::int64_t> steps;  // The numbers of those that most ranks have.
  std::vector<RankTimes> ranks;
  std::optional<Straggler> straggler{};  // Absent unless two ranks can be judged.
};

JobTimes compare_ranks(const std::vector<const Recording*>& ranks);

}  // namespace tilecheck::profile
