#include "kernels/fast/winograd.h"

#include <algorithm>
#include <atomic>

#include "kernels/fast/product.h"

namespace tilecheck::fast {
namespace {

constexpr std::int64_t kLeastChannels = 16, kLeastPatches = 12;
// Enough to pay for reading the weights, and few enough for their terms to stay in the cache.
constexpr std::int64_t kMostPatchesAtOnce = 64;
// Between the planes of terms, which would otherwise compete for the same places in the cache.
constexpr std::int64_t kPlaneGap = 16;

std::int64_t patches_along(std::int64_t pixels) { return (pixels + kPatchResultSide - 1) / kPatchResultSide; }

std::array<float, kPatchSide> weight_terms(float a, float b, float c) {
  return {a, (a + b + c) / 2, (a - b + c) / 2, c};
}

// Convolves some of the patches, on one thread.
class PatchWorker {
 public:
  PatchWorker(const Array& result, const Window& window, const Array& input, const Panels& weights)
      : result_(result),
        window_(window),
        input_(input),
        weights_(weights),
        zeros_(weights.depth),
        unwanted_(weights.columns) {}

  bool run(Range patches, const float* bias, const Ramp& ramp) {
    const std::int64_t inputs = weights_.depth, outputs = weights_.columns;
    const std::int64_t term_stride = patches.count * inputs + kPlaneGap,
                       sum_stride = patches.count * outputs + kPlaneGap;
    if (!terms_.defined()) {  // No later call has more patches.
      terms_ = Array::allocate(DataType::kFloat32, {kPatchTerms, term_stride});
      sums_ = Array::allocate(DataType::kFloat32, {kPatchTerms, sum_stride});
    }
    for (std::int64_t i = 0; i < patches.count; ++i) {
      const auto pixels = pixels_of<kPatchSide>(input_, patches.first + i, window_.pad_before, zeros_.data());
      routines().patch_to_terms(pixels.data(), terms_.data<float>() + i * inputs, term_stride, inputs);
    }
    for (std::int64_t term = 0; term < kPatchTerms; ++term)
      multiply_into({sums_.data<Word>() + term * sum_stride, outputs},
                    {terms_.data<Word>() + term * term_stride, patches.count, inputs}, weights_, term);
    for (std::int64_t i = 0; i < patches.count; ++i) {
      const auto pixels = pixels_of<kPatchResultSide>(result_, patches.first + i, no_padding_, unwanted_.data());
      if (!routines().sums_to_pixels(sums_.data<float>() + i * outputs, sum_stride, pixels.data(), outputs, bias, ramp))
        return false;
    }
    return true;
  }

 private:
  // `outside` stands for each pixel beyond the image's edge.
  template <int kSide>
  std::array<float*, std::size_t{kSide} * kSide> pixels_of(const Array& image, std::int64_t patch, const Shape& padding,
                                                           float* outside) const {
    const std::int64_t down = patches_along(window_.output[0]), across = patches_along(window_.output[1]);
    const std::int64_t top = patch / across % down * kPatchResultSide - padding[0];
    const std::int64_t left = patch % across * kPatchResultSide - padding[1];
    float* const start = image.data<float>() + patch / across / down * image.strides[0];
    std::array<float*, std::size_t{kSide} * kSide> pixels{};
    for (std::int64_t y = top, next = 0; y < top + kSide; ++y) {
      for (std::int64_t x = left; x < left + kSide; ++x) {
        const bool is_inside = y >= 0 && y < image.shape[2] && x >= 0 && x < image.shape[3];
        pixels[next++] = is_inside ? start + y * image.strides[2] + x * image.strides[3] : outside;
      }
    }
    return pixels;
  }

  const Array& result_;
  const Window& window_;
  const Array& input_;
  const Panels& weights_;
  const Shape no_padding_{0, 0};
  std::vector<float> zeros_, unwanted_;
  Array terms_, sums_;
};

}  // namespace

bool suits_winograd(const Window& window, const Shape& input, std::int64_t output_channels) {
  return window.kernel == Shape{3, 3} && window.strides == Shape{1, 1} && window.dilations == Shape{1, 1} &&
         std::min(input[1], output_channels) >= kLeastChannels && std::ranges::min(window.output) >= kPatchSide &&
         input[0] * patches_along(window.output[0]) * patches_along(window.output[1]) >= kLeastPatches;
}

std::unique_ptr<Panels> winograd_weights(const Array& weights) {
  const Array kernels = weights.row_major();
  const std::int64_t pairs = weights.shape[0] * weights.shape[1];
  const Array terms = Array::from(Tensor::uninitialised({DataType::kFloat32, {kPatchTerms, pairs + kPlaneGap}}));
  for (std::int64_t pair = 0; pair < pairs; ++pair) {
    const float* const g = kernels.data<float>() + pair * 9;
    const std::array columns{weight_terms(g[0], g[3], g[6]), weight_terms(g[1], g[4], g[7]),
                             weight_terms(g[2], g[5], g[8])};
    for (int i = 0; i < kPatchSide; ++i) {
      const std::array row = weight_terms(columns[0][i], columns[1][i], columns[2][i]);
      for (int j = 0; j < kPatchSide; ++j) terms.data<float>()[(i * kPatchSide + j) * terms.strides[0] + pair] = row[j];
    }
  }
  return std::make_unique<Panels>(
      terms.sliced(1, 0, pairs).reshaped({kPatchTerms, weights.shape[0], weights.shape[1]}).permuted({0, 2, 1}));
}

bool convolve_by_winograd(const Array& result, const Window& window, const Array& input, const Panels& weights,
                          const Array& bias, const Ramp& ramp) {
  const Array image = input.packed(channels_last_order(input.shape.size()));
  const Range patches{0, input.shape[0] * patches_along(window.output[0]) * patches_along(window.output[1])};
  const std::int64_t batches = (patches.count + kMostPatchesAtOnce - 1) / kMostPatchesAtOnce;
  const double steps = static_cast<double>(patches.count) * static_cast<double>(weights.depth * weights.columns);
  std::atomic<bool> is_finite = true;
  share_out(batches, steps * kPatchTerms, [&](Range mine) {
    PatchWorker worker(result, window, image, weights);
    for (std::int64_t i = mine.first; i < mine.end() && is_finite; ++i)
      if (!worker.run(patches.part(i, batches), bias.data<float>(), ramp)) is_finite = false;
  });
  return is_finite;
}

}  // namespace tilecheck::fast
