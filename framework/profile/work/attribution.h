#pragma once

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

// Gives operators the work that their shapes imply, then shares the work of each outermost one among its kernels.
//
// The kernels that do a product's arithmetic (direct, Winograd or FFT) share it equally, so with a kernel per group
// each gets one group's, and a data and a weight gradient each get the forward figure. Kernels that transpose, pad or
// transform get none. Where no kernel is recognised, all stay unknown.
void attribute_work(Recording& recording);

}  // namespace tilecheck::profile
