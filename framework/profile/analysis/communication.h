#pragma once

#include <string>
#include <vector>

#include "profile/analysis/time_stats.h"

namespace tilecheck::profile {

// Each time is the length of a union of intervals. Kernels are not clipped to the step that launched them.
struct StepOverlap {
  std::int64_t number = 0;
  Nanoseconds duration = 0;
  Nanoseconds communication = 0;
  Nanoseconds computation = 0;
  Nanoseconds overlap = 0;
};

struct OverlapTable {
  std::vector<StepOverlap> steps;
  StepOverlap all;
};

enum class CommunicationScope {
  kKernels,
  kKernelsAndHost,  // As VisualDL counts: also the host side of collectives, and every kernel beneath it.
};

OverlapTable overlap_table(const Recording& recording, CommunicationScope scope = CommunicationScope::kKernels);

struct CollectiveRow {
  std::string name;
  bool is_on_host = false;  // As gloo's are.
  TimeStats time;
  WorkSum work;
};

std::vector<CollectiveRow> collective_table(const Recording& recording);

}  // namespace tilecheck::profile
