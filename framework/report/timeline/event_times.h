#pragma once

#include <vector>

#include "report/timeline/timeline.h"

namespace tilecheck {

// For each host event, its duration less that of its direct children, launches included.
std::vector<Nanoseconds> self_times(const Recording& recording);

// For each event, the summed duration of the kernels, copies and fills launched beneath it.
std::vector<Nanoseconds> device_times(const Recording& recording);

// For each event, the innermost operator that is it or is above it; kNoIndex if there is none.
std::vector<Index> owning_operators(const Recording& recording);

// The time from the first event's start to the last one's end.
Nanoseconds recorded_time(const Recording& recording);

}  // namespace tilecheck
