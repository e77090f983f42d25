// The geometry that convolutions and pools share.
#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// Each list has one entry for each spatial dimension.
struct Window {
  Shape input, output, kernel, strides, dilations, pad_before, pad_after;

  int rank() const { return static_cast<int>(input.size()); }
  std::int64_t span(int i) const { return (kernel[i] - 1) * dilations[i] + 1; }
};

// Of Conv and its quantised kin, whose weights are input `weights`.
Window convolution_window(const Node& node, std::size_t weights = 1);
// Of ConvTranspose. Input index i and tap t add to output index i * stride + t * dilation - pad_before.
Window transposed_window(const Node& node);
// For an op that is told the spatial dimensions of the image, as Col2Im is.
Window window_over(const Node& node, const Shape& field, const Shape& kernel);
Window pooling_window(const Node& node);
Window unpooling_window(const Node& node);

}  // namespace tilecheck
