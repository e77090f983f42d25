#pragma once

#include "report/timeline/timeline.h"

namespace tilecheck {

// Sets `device_start`, once the events are in their final order.
void find_device_start(Recording& recording);

// Finds the steps and their stages, and gives every event its own. Device work belongs to the
// step and stage that launched it, however late it ran.
//
// Only Paddle marks stages. For PyTorch they are inferred: a stage is an unbroken run of data
// loader ranges, of autograd's backward functions, of optimizer ranges, or of other operators.
void index_steps(Recording& recording);

}  // namespace tilecheck
