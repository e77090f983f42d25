// Where each step's time went. A recording without steps counts as one step, numbered 0.
#pragma once

#include <array>
#include <vector>

#include "profile/analysis/time_stats.h"
#include "report/timeline/intervals.h"

namespace tilecheck::profile {

template <class Value>
using PerStage = std::array<Value, kStageNames.size()>;

struct StepRow {
  std::int64_t number = 0;
  Nanoseconds duration = 0;
  PerStage<Nanoseconds> host{};    // They add up to the duration.
  PerStage<Nanoseconds> device{};  // How long any kernel that the stage launched was running.
};

struct StageTable {
  std::vector<StepRow> steps;
  TimeStats step_host, step_device;
  PerStage<TimeStats> host;    // Over each occurrence of the stage.
  PerStage<TimeStats> device;  // Over the steps in which it launched kernels.
};

StageTable stage_table(const Recording& recording);

// The intervals of the events of one kind that lie in steps.
PerStage<Intervals> intervals_by_stage(const Recording& recording, EventKind kind);

// An event's position in StageTable::steps, or kNoIndex.
inline Index step_row_of(const Recording& recording, Index step) { return recording.steps.empty() ? 0 : step; }

}  // namespace tilecheck::profile
