// oneDNN's activations and MaxPool lose a NaN in their maximum or comparison. As IEEE 754 asks, the processor then
// raises its flag for an invalid operation, so the loss can be seen without a pass over the data.
#pragma once

#include <functional>

namespace tilecheck {

// Runs `work`, and says whether it made or compared a NaN, on this thread or on those of its OpenMP team.
bool meets_nan(const std::function<void()>& work);

}  // namespace tilecheck
