// Winograd's F(2 x 2, 3 x 3) makes 2 x 2 pixels of a 3 x 3 convolution with 16 multiplications for each pair of
// channels, where the direct way takes 36. Larger patches would save more, but they round worse, and let a pixel
// disturb results whose windows do not hold it.
#pragma once

#include "graph/ops/window.h"
#include "kernels/fast/panels.h"

namespace tilecheck::fast {

// Whether the method applies to an ungrouped convolution, and saves more than its transforms cost.
bool suits_winograd(const Window& window, const Shape& input, std::int64_t output_channels);

// From [outputs, inputs, 3, 3].
std::unique_ptr<Panels> winograd_weights(const Array& weights);

// Fills a channels-last result. It is false, and the result is of no use, if a sum is not finite: the method subtracts
// pixels from each other, which would turn an infinity into NaN.
bool convolve_by_winograd(const Array& result, const Window& window, const Array& input, const Panels& weights,
                          const Array& bias, const Ramp& ramp);

}  // namespace tilecheck::fast
