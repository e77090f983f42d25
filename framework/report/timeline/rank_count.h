// How many of a job's ranks a timeline holds.
#pragma once

#include "report/timeline/timeline.h"

namespace tilecheck {

struct RankCount {
  std::int64_t seen = 0;
  std::int64_t expected = 0;  // By the job's size, the highest rank, and the files that could not be read.
};

RankCount count_ranks(const Timeline& timeline);
// "2 of 3 ranks", or "" if none is known to be absent.
std::string describe_absent_ranks(const Timeline& timeline);
// The same for each recording of one process.
std::string rank_identity(const Recording& recording);

}  // namespace tilecheck
