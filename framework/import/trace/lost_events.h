// Finds what a profiler lost in a file that is whole. Totals are then too low, so each loss is counted.
#pragma once

#include "import/trace/draft.h"

namespace tilecheck::trace {

// Events whose times the profiler did not get. Device work is kept with no duration, since it did run.
void find_lost_times(Draft& draft);

// Launches whose kernels are not in the file. Device work must have been linked.
void find_lost_kernels(const Recording& recording, Notes& notes);

}  // namespace tilecheck::trace
