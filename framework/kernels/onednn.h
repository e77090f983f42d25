// Convolutions, matrix products and pools in float32. Only onednn.cpp sees oneDNN, whose interface changed in
// version 3.
#pragma once

#include "graph/ops/window.h"
#include "kernels/array.h"

namespace tilecheck::onednn {

// The primitive and packed weights of one node, made at its first call. Shapes must be the same at every call.
struct Prepared;
using Cache = std::shared_ptr<Prepared>;

struct Weights {
  std::function<Array()> load;
  Shape shape;
  bool constant = false;  // Then they are loaded and packed once.
};

struct Convolution {
  Window window;
  Shape output;
  std::int64_t groups = 1;
  bool transposed = false;
  Activation activation{};
};

// For up to three spatial dimensions. The result is channels-last. `bias` may be undefined.
Array convolve(Cache& cache, const Convolution& convolution, const Array& input, const Weights& weights,
               const Array& bias);

// [M, K] by [K, N], or [B, M, K] by [B, K, N]. `bias` is [N] or undefined.
Array multiply(Cache& cache, const Array& left, const Weights& right, const Array& bias, const Activation& activation);

enum class Pooling { kMax, kAverage, kAverageWithPadding };
// For up to three spatial dimensions without dilation, where every window touches the input. There is no result for
// a maximum that is NaN or minus infinity, which oneDNN gets wrong.
std::optional<Array> pool(Cache& cache, Pooling pooling, const Window& window, const Array& input);

}  // namespace tilecheck::onednn
