// Products and windows in plain loops, for what fast/ does not take: doubles, wide integers and vast padding.
#pragma once

#include "graph/ops/window.h"
#include "kernels/array.h"

namespace tilecheck::reference {

// [B, M, K] by [B, K, N], in float64 or, for integers, int64.
Array multiply(const Array& left, const Array& right);

// Calls visit(tap, near, far) for each tap that reaches the data. Index i of `near` meets index
// i * stride + tap * dilation - pad_before of `far`; the views given hold the pairs that exist.
void for_each_tap(const Window& window, const Array& near, const Array& far,
                  const std::function<void(const Shape& tap, const Array& near, const Array& far)>& visit);

// In float64, without bias.
Array convolve(const Window& window, std::int64_t groups, bool transposed, const Array& input, const Array& weights,
               const Shape& output);

}  // namespace tilecheck::reference
