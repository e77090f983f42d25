#include "kernels/ops/quantise.h"

#include <algorithm>
#include <cmath>

#include "core/small_floats.h"
#include "kernels/arithmetic.h"

namespace tilecheck {

bool is_fixed(const Value& value) {
  const auto is_constant = [](const Value* input) { return input == nullptr || input->constant; };
  return value.constant || (value.producer != nullptr && is(*value.producer, kDequantises) &&
                            std::ranges::all_of(value.producer->inputs, is_constant));
}

Array without_zero_point(Call& call, std::size_t data, std::size_t zero_point, int dim) {
  const Array wide = call.in(data).as(DataType::kInt64);
  return call.has(zero_point) ? minus(wide, call.in(zero_point).along(dim, wide.shape.size())) : wide;
}

Array quantised(const Array& scaled, const Array& zero_point, DataType type) {
  const auto least = static_cast<float>(range_of(type).least), greatest = static_cast<float>(range_of(type).greatest);
  const Array result = Array::allocate(DataType::kFloat32, scaled.shape, scaled.order());
  combine<float>(result, scaled.as(DataType::kFloat32), zero_point.as(DataType::kFloat32),
                 [=](float x, float zero) { return std::clamp(std::nearbyint(x) + zero, least, greatest); });
  return result.as(type);
}

namespace {

// The scale or zero point of QuantizeLinear or DequantizeLinear, as float32 that broadcasts to the data.
Array parameter(Call& call, std::size_t i) {
  if (!call.has(i)) return Array::filled(DataType::kFloat32, {}, 0);
  const Array values = call.in(i).as(DataType::kFloat32);
  if (values.elements() == 1) return values.reshaped({});
  const int axis = call.node.axis(call.node.integer("axis", 1), call.shape().size());
  const std::int64_t block = call.node.integer("block_size", 0);
  if (block == 0) return values.along(axis, call.shape().size());
  Array spread = Array::allocate(DataType::kFloat32, call.shape());
  const Array blocks = values.reshaped(call.in(1).shape);
  for (std::int64_t index = 0; index < call.shape()[axis]; ++index)
    copy_elements(spread.at(axis, index), blocks.at(axis, index / block));
  return spread;
}

Array divided(const Array& x, const Array& scale) {
  Array result = Array::allocate(DataType::kFloat32, x.shape, x.order());
  combine<float>(result, x.as(DataType::kFloat32), scale, std::divides());
  return result;
}

// The usual case, in one vectorised pass: bytes with one scale and one zero point.
template <class Visit>
std::optional<Array> per_tensor(Call& call, DataType bytes, DataType result_type, Visit visit) {
  if ((bytes != DataType::kInt8 && bytes != DataType::kUInt8) || call.in(1).elements() != 1 ||
      call.in(0).dtype != (result_type == bytes ? DataType::kFloat32 : bytes))
    return std::nullopt;
  const DimOrder order = call.in(0).order();
  const Array input = call.in(0).packed(order);
  Array result = Array::allocate(result_type, call.shape(), order);
  const auto scale = static_cast<float>(call.scalar(1)), zero = static_cast<float>(call.has(2) ? call.scalar(2) : 0);
  bytes == DataType::kInt8 ? visit(std::int8_t{}, input, result, scale, zero)
                           : visit(std::uint8_t{}, input, result, scale, zero);
  return result;
}

// The quotient has the precision of the scale, unless the op names another.
Array in_steps(Call& call) {
  const DataType precision = data_type_attribute(call.node, "precision", call.node.input(1).dtype);
  Array steps = divided(call.in(0), parameter(call, 1));
  if (is_narrow_float(precision))
    round_to(precision, {steps.data<float>(), static_cast<std::size_t>(steps.elements())});
  return steps;
}

// The interpreter rounds the result to its type.
Array quantise_to_small_float(Call& call) {
  const double limit = call.node.integer("saturate", 1) != 0 ? largest_small_float(call.node.output().dtype) : INFINITY;
  return mapped(plus(in_steps(call), parameter(call, 2)), [limit](double x) { return std::clamp(x, -limit, limit); });
}

Array quantise(Call& call) {
  const DataType type = call.node.output().dtype;
  if (is_small_float(type)) return quantise_to_small_float(call);
  if (is_narrow_float(data_type_attribute(call.node, "precision", call.node.input(1).dtype)))
    return quantised(in_steps(call), parameter(call, 2), type);
  const auto fast =
      per_tensor(call, type, type, []<class T>(T, const Array& input, const Array& result, float scale, float zero) {
        constexpr float kRounder = 0x1.8p23F;  // Adding it rounds to a whole number, ties to even.
        const float least = std::numeric_limits<T>::min() - zero, greatest = std::numeric_limits<T>::max() - zero;
        const float* const in = input.data<float>();
        T* const out = result.data<T>();
        for (std::int64_t i = 0, count = result.elements(); i < count; ++i) {
          const float x = in[i] / scale, above = x > least ? x : least, within = above < greatest ? above : greatest;
          out[i] = static_cast<T>(static_cast<int>(within + kRounder - kRounder + zero));
        }
      });
  return fast ? *fast : quantised(in_steps(call), parameter(call, 2), type);
}

Array dequantise(Call& call) {
  const auto fast = per_tensor(call, call.in(0).dtype, DataType::kFloat32,
                               []<class T>(T, const Array& input, const Array& result, float scale, float zero) {
                                 const T* const in = input.data<T>();
                                 float* const out = result.data<float>();
                                 for (std::int64_t i = 0, count = result.elements(); i < count; ++i)
                                   out[i] = (static_cast<float>(in[i]) - zero) * scale;
                               });
  return fast ? *fast : times(minus(call.in(0).as(DataType::kFloat32), parameter(call, 2)), parameter(call, 1));
}

Array dequantise_once_if_fixed(Call& call) {
  if (!is_fixed(*call.node.outputs[0])) return dequantise(call);
  Array& kept = call.state<Array>();
  if (!kept.defined()) kept = dequantise(call);
  return kept;
}

void dynamic_quantise(Call& call) {
  const auto [values, scale, zero_point] = quantised_dynamically(call.in(0));
  call.outputs = {values, scale, zero_point};
}

const KernelFamily kQuantiseKernels({{"QuantizeLinear", giving(quantise)},
                                     {"DequantizeLinear", giving(dequantise_once_if_fixed)},
                                     {"DynamicQuantizeLinear", dynamic_quantise}});

}  // namespace

DynamicallyQuantised quantised_dynamically(const Array& floats) {
  const Array x = floats.as(DataType::kFloat32).row_major();
  float least = 0, greatest = 0;
  for (const float value : std::span(x.data<float>(), x.elements())) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  const float step = greatest == least ? 1 : (greatest - least) / 255;
  const Array scale = Array::filled(DataType::kFloat32, {}, step);
  const Array zero = Array::filled(DataType::kUInt8, {}, std::nearbyint(std::clamp(-least / step, 0.0F, 255.0F)));
  return {quantised(divided(x, scale), zero, DataType::kUInt8), scale, zero};
}

}  // namespace tilecheck
