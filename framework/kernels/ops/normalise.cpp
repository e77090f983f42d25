#include "graph/ops/normalise.h"

#include <algorithm>
#include <cmath>

#include "core/elements.h"
#include "kernels/arithmetic.h"
#include "kernels/fast/channelwise.h"
#include "kernels/fast/product.h"
#include "kernels/kernel.h"
#include "kernels/lanes.h"
#include "kernels/routines.h"

namespace tilecheck {
namespace {

// Calls visit(in, out, length, row) for each run of elements that the dimensions span.
template <class Visit>
Array map_rows(const Array& input, DimRange dims, Visit visit) {
  DimOrder order = row_major_order(input.shape.size());
  std::rotate(order.begin() + dims.begin, order.begin() + dims.end, order.end());
  const Array source = input.packed(order);
  Array result = Array::allocate(input.dtype, input.shape, order);
  const std::int64_t length = product(std::span(input.shape).subspan(dims.begin, dims.end - dims.begin));
  with_float_type(input.dtype, [&]<class T>(T) {
    for (std::int64_t row = 0, rows = input.elements() / length; row < rows; ++row)
      visit(source.data<const T>() + row * length, result.data<T>() + row * length, length, row);
  });
  return result;
}

template <class T>
void log_softmax_row(const T* in, T* out, std::int64_t length, std::int64_t /*row*/) {
  const T largest = *std::max_element(in, in + length);
  double total = 0;
  for (std::int64_t i = 0; i < length; ++i) total += std::exp(in[i] - largest);
  const auto logarithm = static_cast<T>(std::log(total));
  for (std::int64_t i = 0; i < length; ++i) out[i] = in[i] - largest - logarithm;
}

Array softmax(Call& call) {
  return map_rows(call.in(0), softmax_dims(call.node),
                  []<class T>(const T* in, T* out, std::int64_t length, std::int64_t row) {
                    if constexpr (std::is_same_v<T, float>) {
                      routines().softmax(in, out, length);
                    } else {
                      log_softmax_row(in, out, length, row);
                      for (T& value : std::span(out, length)) value = std::exp(value);
                    }
                  });
}

Array log_softmax(Call& call) {
  return map_rows(call.in(0), softmax_dims(call.node), [](auto... row) { log_softmax_row(row...); });
}

Array hardmax(Call& call) {
  return map_rows(call.in(0), softmax_dims(call.node),
                  [](const auto* in, auto* out, std::int64_t length, std::int64_t) {
                    std::fill_n(out, length, 0);
                    out[std::max_element(in, in + length) - in] = 1;
                  });
}

// result = x * scale + shift, with both broadcast. `result` may be x.
void scale_and_shift(const Array& result, const Array& x, const Array& scale, const Array& shift) {
  with_float_type(result.dtype, [&]<class T>(T) {
    for_each_row({result, x, scale.as(result.dtype), shift.as(result.dtype)}, [](const Row& row) {
      T* const out = row.data<T>(0);
      const T *const in = row.data<T>(1), *const factor = row.data<T>(2), *const offset = row.data<T>(3);
      const std::int64_t count = row.count;
      if (row.stride == std::array<std::int64_t, 4>{1, 1, 1, 1}) {
        for (std::int64_t i = 0; i < count; ++i) out[i] = in[i] * factor[i] + offset[i];
      } else if (const T a = *factor, b = *offset; row.stride == std::array<std::int64_t, 4>{1, 1, 0, 0}) {
        for (std::int64_t i = 0; i < count; ++i) out[i] = in[i] * a + b;
      } else {
        for (std::int64_t i = 0; i < count; ++i) row.at<T>(0, i) = row.at<T>(1, i) * row.at<T>(2, i) + row.at<T>(3, i);
      }
    });
  });
}

// Gives the standardised input, then each row's mean and the inverse of its deviation.
std::vector<Array> standardise(const Array& input, int first_dim, float epsilon, bool centre) {
  Shape rows = input.shape;
  std::fill(rows.begin() + first_dim, rows.end(), 1);
  const Array means = Array::allocate(input.dtype, rows), inverses = Array::allocate(input.dtype, rows);
  const Array result = map_rows(
      input, {first_dim, input.rank()}, [&]<class T>(const T* in, T* out, std::int64_t length, std::int64_t row) {
        const T mean =
            centre ? sum_lanes<T>(length, [in](std::int64_t i) { return in[i]; }) / static_cast<T>(length) : 0;
        const T squares = sum_lanes<T>(length, [=](std::int64_t i) { return (in[i] - mean) * (in[i] - mean); });
        const T inverse = 1 / std::sqrt(squares / static_cast<T>(length) + epsilon);
        for (std::int64_t i = 0; i < length; ++i) out[i] = (in[i] - mean) * inverse;
        means.data<T>()[row] = mean;
        inverses.data<T>()[row] = inverse;
      });
  return {result, means, inverses};
}

float epsilon_of(const Node& node) { return node.real("epsilon", 1e-5F); }

Kernel layer_norm(bool centre) {
  return [centre](Call& call) {
    const int axis = call.node.axis(call.node.integer("axis", -1), call.shape().size());
    call.node.require(call.in(0).elements() > 0, "there is nothing to normalise");
    call.outputs = standardise(call.in(0), axis, epsilon_of(call.node), centre);
    const Array& result = call.outputs[0];
    scale_and_shift(result, result, call.in(1),
                    call.has(2) ? call.in(2) : Array::filled(result.dtype, call.in(1).shape, 0));
    if (!centre) call.outputs.erase(call.outputs.begin() + 1);
  };
}

Array group_norm(Call& call) {
  const Shape& shape = call.shape();
  const std::int64_t groups = call.node.integer("num_groups", shape[1]), parameters = call.in(1).elements();
  const Array grouped = call.in(0).row_major().reshaped({shape[0], groups, product(shape) / shape[0] / groups});
  const Array result = standardise(grouped, 2, epsilon_of(call.node), true)[0].reshaped(
      {shape[0], parameters, product(shape) / shape[0] / parameters});
  scale_and_shift(result, result, call.in(1).along(1, 3), call.in(2).along(1, 3));
  return result.reshaped(shape);
}

Array batch_norm(Call& call) {
  auto& [scale, shift] = call.state<std::pair<Array, Array>>();
  if (!scale.defined() || !(call.is_constant(1) && call.is_constant(2) && call.is_constant(3) && call.is_constant(4))) {
    const Array factor =
        times(mapped(call.in(4),
                     [epsilon = epsilon_of(call.node)](double variance) { return 1 / std::sqrt(variance + epsilon); }),
              call.in(1));
    scale = factor.as(call.in(0).dtype).along(1, call.shape().size());
    shift = minus(call.in(2).as(DataType::kFloat64), times(factor, call.in(3)))
                .as(call.in(0).dtype)
                .along(1, call.shape().size());
  }
  if (const Array& x = call.in(0); x.dtype == DataType::kFloat32 && x.rank() > 2 && x.strides[1] == 1) {
    // It is a depthwise convolution of one tap, which applies the activation in the same pass.
    const Shape field(x.shape.begin() + 2, x.shape.end()), ones(field.size(), 1), zeros(field.size());
    Array result = fast::convolve_depthwise({field, field, ones, ones, ones, zeros, zeros}, x, scale.row_major(),
                                            shift.row_major(), fast::ramp_of(call.node.activation));
    fast::finish_activation(result, call.node.activation);
    call.applied_activation = true;
    return result;
  }
  Array result = call.result_like_inputs(call.in(0).dtype);
  scale_and_shift(result, call.in(0), scale, shift);
  return result;
}

Array local_response_norm(Call& call) {
  const std::int64_t size = call.node.integer("size");
  const float alpha = call.node.real("alpha", 1e-4F) / static_cast<float>(size), beta = call.node.real("beta", 0.75F),
              bias = call.node.real("bias", 1);
  return map_rows(call.in(0), {1, 2}, [=]<class T>(const T* in, T* out, std::int64_t channels, std::int64_t) {
    for (std::int64_t c = 0; c < channels; ++c) {
      T squares = 0;
      for (std::int64_t i = std::max<std::int64_t>(0, c - (size - 1) / 2); i <= std::min(channels - 1, c + size / 2);
           ++i)
        squares += in[i] * in[i];
      out[c] = in[c] * std::pow(bias + alpha * squares, -beta);
    }
  });
}

Array lp_norm(Call& call) {
  const int axis = call.node.axis(call.node.integer("axis", -1), call.shape().size());
  const bool euclidean = call.node.integer("p", 2) == 2;
  return map_rows(call.in(0), {axis, axis + 1}, [=]<class T>(const T* in, T* out, std::int64_t length, std::int64_t) {
    double total = 0;
    for (const T value : std::span(in, length)) total += euclidean ? value * value : std::abs(value);
    const auto norm = static_cast<T>(euclidean ? std::sqrt(total) : total);
    for (std::int64_t i = 0; i < length; ++i) out[i] = norm == 0 ? 0 : in[i] / norm;
  });
}

const KernelFamily kNormaliseKernels({
    {"Softmax", giving(softmax)},
    {"LogSoftmax", giving(log_softmax)},
    {"Hardmax", giving(hardmax)},
    {"LayerNormalization", layer_norm(true)},
    {"RMSNormalization", layer_norm(false)},
    {"SimplifiedLayerNormalization", layer_norm(false)},
    {"InstanceNormalization", giving(group_norm)},
    {"GroupNormalization", giving(group_norm)},
    {"BatchNormalization", giving(batch_norm)},
    {"LRN", giving(local_response_norm)},
    {"LpNormalization", giving(lp_norm)},
});

}  // namespace
}  // namespace tilecheck
