#include "kernels/fast/convolution.h"

#include <algorithm>

#include "kernels/arithmetic.h"
#include "kernels/fast/channelwise.h"
#include "kernels/fast/product.h"
#include "kernels/fast/winograd.h"
#include "kernels/reference.h"

namespace tilecheck::fast {
namespace {

constexpr double kMostPaddedPerPixel = 64;
// Float32 holds every sum of this many products of two differences of bytes.
constexpr std::int64_t kMostTapsExactInFloat = (1 << 24) / (255 * 255);

Array channels_last(DataType type, const Shape& shape) {
  return Array::allocate(type, shape, channels_last_order(shape.size()));
}

// Fills `kept` with lay_out(weights), unless it already has them.
template <class Kept, class LayOut>
void keep_laid_out(Kept& kept, const Weights& weights, LayOut lay_out) {
  if (kept && weights.are_fixed) return;
  kept = lay_out(weights.load());
  weights.release();
}

// Each group's channels start a word of their own.
Array groups_in_words(const Array& image, std::int64_t groups) {
  if (image.dtype != DataType::kInt16) return image;
  Shape shape = image.shape;
  shape[1] /= groups;
  shape.insert(shape.begin() + 1, groups);
  const Array words = in_words(image.reshaped(shape), 2);
  shape = image.shape;
  shape[1] = groups * words.shape[2];
  return words.reshaped(shape);
}

// The offset of each place in a box, in row-major order.
std::vector<std::int64_t> offsets_in(const Shape& counts, const Shape& steps) {
  std::vector<std::int64_t> offsets{0};
  for (std::size_t dim = 0; dim < counts.size(); ++dim) {
    std::vector<std::int64_t> longer;
    longer.reserve(offsets.size() * counts[dim]);
    for (const std::int64_t offset : offsets)
      for (std::int64_t i = 0; i < counts[dim]; ++i) longer.push_back(offset + i * steps[dim]);
    offsets = std::move(longer);
  }
  return offsets;
}

}  // namespace

Shape Convolution::padded_field() const {
  Shape field;
  for (int i = 0; i < window_.rank(); ++i)
    field.push_back(std::max(window_.pad_before[i] + window_.input[i],
                             (window_.output[i] - 1) * window_.strides[i] + window_.span(i)));
  return field;
}

bool Convolution::takes(const Array& input) const {
  if (!can_multiply(input)) return false;
  const Shape field = padded_field();
  double growth = 1;
  for (int i = 0; i < window_.rank(); ++i)
    growth *= static_cast<double>(field[i]) /
              static_cast<double>(std::max({window_.input[i], window_.output[i], window_.kernel[i]}));
  return growth <= kMostPaddedPerPixel && std::ranges::min(window_.pad_before) >= 0;
}

Array Convolution::padded(const Array& image) const {
  Shape shape = image.shape;
  std::ranges::copy(padded_field(), shape.begin() + 2);
  if (shape == image.shape) return image.packed(channels_last_order(shape.size()));
  const Array zero = Array::filled(image.dtype, {}, 0);
  Array whole = channels_last(image.dtype, shape), inside = whole;
  for (int i = 0; i < window_.rank(); ++i) {
    const std::int64_t end = window_.pad_before[i] + window_.input[i];
    copy_elements(inside.sliced(2 + i, 0, window_.pad_before[i]), zero);
    copy_elements(inside.sliced(2 + i, end, shape[2 + i] - end), zero);
    inside = inside.sliced(2 + i, window_.pad_before[i], window_.input[i]);
  }
  copy_elements(inside, image);
  return whole;
}

void Convolution::find_offsets(const Array& image) {
  Shape pixels{output_[0]}, pixel_steps{image.strides[0]}, taps = window_.kernel, tap_steps;
  for (int i = 0; i < window_.rank(); ++i) {
    pixels.push_back(window_.output[i]);
    pixel_steps.push_back(window_.output[i] > 1 ? window_.strides[i] * image.strides[2 + i] : 0);
    tap_steps.push_back(window_.kernel[i] > 1 ? window_.dilations[i] * image.strides[2 + i] : 0);
  }
  // Neighbouring taps are neighbours in memory too, so they make one long run.
  if (groups_ == 1 && window_.dilations.back() == 1) taps.back() = 1;
  pixel_offsets_ = offsets_in(pixels, pixel_steps);
  tap_offsets_ = offsets_in(taps, tap_steps);
}

Array Convolution::run(const Array& input, const Weights& weights, const Array& bias, const Activation& activation) {
  const Array addend = bias.defined() ? bias.row_major() : bias;
  const bool is_depthwise = groups_ == input.shape[1] && groups_ == output_[1] &&
                            (input.dtype == DataType::kFloat32 || product(window_.kernel) <= kMostTapsExactInFloat);
  Array result = is_depthwise ? run_depthwise(input, weights, addend, ramp_of(activation))
                              : run_dense(input, weights, addend, ramp_of(activation));
  finish_activation(result, activation);
  return result;
}

Array Convolution::run_depthwise(const Array& input, const Weights& weights, const Array& bias, const Ramp& ramp) {
  keep_laid_out(by_tap_, weights, [&](const Array& kernels) {
    return Array::from(
        kernels.reshaped({groups_, product(window_.kernel)}).permuted({1, 0}).to_tensor(DataType::kFloat32));
  });
  if (input.dtype == DataType::kFloat32) return convolve_depthwise(window_, input, *by_tap_, bias, ramp);
  Array sums = convolve_depthwise(window_, input.as(DataType::kFloat32), *by_tap_, {}, {}).as(DataType::kInt32);
  if (bias.defined()) combine<std::int32_t>(sums, sums, bias.along(1, output_.size()), Plus());
  return sums;
}

Array Convolution::run_dense(const Array& input, const Weights& weights, const Array& bias, const Ramp& ramp) {
  const bool is_float = input.dtype == DataType::kFloat32;
  Array result = channels_last(is_float ? DataType::kFloat32 : DataType::kInt32, output_);
  if (is_float && groups_ == 1 && suits_winograd(window_, input.shape, output_[1])) {
    keep_laid_out(winograd_panels_, weights, winograd_weights);
    if (convolve_by_winograd(result, window_, input, *winograd_panels_, bias, ramp)) return result;
  }
  run_directly(result, input, weights, bias, ramp);
  return result;
}

// Each group is a product whose rows are the windows, read where they lie in the image.
void Convolution::run_directly(const Array& result, const Array& input, const Weights& weights, const Array& bias,
                               const Ramp& ramp) {
  const Array image = padded(groups_in_words(input, groups_));
  const std::int64_t inputs = image.shape[1] / groups_, outputs = output_[1] / groups_;
  if (pixel_offsets_.empty()) find_offsets(image);
  keep_laid_out(panels_, weights, [&](const Array& kernels) {
    const Array by_tap = in_words(kernels, 1).permuted(channels_last_order(output_.size()));
    return std::make_unique<Panels>(
        by_tap.reshaped({groups_, outputs, product(window_.kernel) * inputs}).permuted({0, 2, 1}));
  });
  const double steps = static_cast<double>(result.elements()) * static_cast<double>(panels_->depth);
  share_out(groups_, steps, [&](Range mine) {
    for (std::int64_t group = mine.first; group < mine.end(); ++group)
      multiply_into({result.data<Word>() + group * outputs, output_[1],
                     bias.defined() ? bias.data<Word>() + group * outputs : nullptr, ramp},
                    {.start = image.data<Word>() + group * inputs,
                     .count = std::ssize(pixel_offsets_),
                     .offsets = pixel_offsets_.data(),
                     .taps = tap_offsets_},
                    *panels_, group);
  });
}

// Each tap is a product of all the pixels, which is added to the results that the tap reaches.
Array Convolution::run_transposed(const Array& input, const Weights& weights, const Array& bias) {
  const std::int64_t taps = product(window_.kernel), inputs = input.shape[1] / groups_, outputs = output_[1] / groups_;
  keep_laid_out(panels_, weights, [&](const Array& kernels) {
    const Array by_tap = kernels.reshaped({groups_, inputs, outputs, taps}).permuted({3, 0, 1, 2});
    return std::make_unique<Panels>(by_tap.reshaped({taps * groups_, inputs, outputs}));
  });
  const Array image = input.packed(channels_last_order(output_.size()));
  Shape shape = input.shape;
  shape[1] = output_[1];
  const Array of_tap = channels_last(DataType::kFloat32, shape);
  Array result = channels_last(DataType::kFloat32, output_);
  copy_elements(result, bias.defined() ? bias.along(1, output_.size()) : Array::filled(DataType::kFloat32, {}, 0));
  reference::for_each_tap(window_, of_tap, result, [&](const Shape& tap, const Array& near, const Array& far) {
    std::int64_t index = 0;
    for (int i = 0; i < window_.rank(); ++i) index = index * window_.kernel[i] + tap[i];
    for (std::int64_t group = 0; group < groups_; ++group)
      multiply_into({of_tap.data<Word>() + group * outputs, output_[1]},
                    {image.data<Word>() + group * inputs, image.elements() / image.shape[1], image.shape[1]}, *panels_,
                    index * groups_ + group);
    add_to(far, near);
  });
  return result;
}

}  // namespace tilecheck::fast
