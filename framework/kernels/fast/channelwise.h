// Windows over each channel of a float32 image by itself. Results are channels-last, and no size may be zero.
#pragma once

#include "graph/ops/window.h"
#include "kernels/array.h"
#include "kernels/routines.h"

namespace tilecheck::fast {

Array max_pool(const Window& window, const Array& input);
// With `counts_padding`, no window may reach beyond the padding.
Array average_pool(const Window& window, const Array& input, bool counts_padding);
// `weights` is a packed [taps, channels], and `bias` is packed or undefined.
Array convolve_depthwise(const Window& window, const Array& input, const Array& weights, const Array& bias,
                         const Ramp& ramp);

}  // namespace tilecheck::fast
