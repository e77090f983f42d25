#include "kernels/ops/quantise.h"

#include <algorithm>
#include <cmath>

#include "core/small_floats.h"
#include "kernels/arithmetic.h"
#include "kernels/lanes.h"

namespace tilecheck {
namespace {

// out = f(in, parameter), where the parameter is broadcast. The usual layouts have loops that can be vectorised.
template <class Out, class In, class Parameter, class F>
void map_with_parameter(const Array& result, const Array& input, const Array& parameters, F f) {
  for_each_row({result, input, parameters}, [&f](const Row& row) {
    const F own = f;  // A store of bytes might change the original.
    Out* const out = row.data<Out>(0);
    const In* const in = row.data<In>(1);
    const Parameter* const each = row.data<Parameter>(2);
    const std::int64_t count = row.count;
    const bool is_contiguous = row.stride[0] == 1 && row.stride[1] == 1;
    if (const Parameter only = each[0]; is_contiguous && row.stride[2] == 0) {
      for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<Out>(own(in[i], only));
    } else if (is_contiguous && row.stride[2] == 1) {
      for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<Out>(own(in[i], each[i]));
    } else {
      for (std::int64_t i = 0; i < count; ++i)
        row.at<Out>(0, i) = static_cast<Out>(own(row.at<In>(1, i), row.at<Parameter>(2, i)));
    }
  });
}

// A whole integer of 8 or 16 bits.
bool is_short_integer(DataType type) {
  return type == DataType::kInt8 || type == DataType::kUInt8 || type == DataType::kInt16 || type == DataType::kUInt16;
}

template <class Visit>
void with_short_integer(DataType type, Visit visit) {
  switch (type) {
    case DataType::kInt8: return visit(std::int8_t{});
    case DataType::kUInt8: return visit(std::uint8_t{});
    case DataType::kInt16: return visit(std::int16_t{});
    default: return visit(std::uint16_t{});
  }
}

// Rounds a number of steps to the nearest, ties to even, adds the zero point and saturates to T.
template <class T>
auto rounding_to(float zero_point) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it rounds to a whole number.
  const float least = std::numeric_limits<T>::min() - zero_point, greatest = std::numeric_limits<T>::max() - zero_point;
  return [=](float steps) {
    const float above = steps > least ? steps : least, within = above < greatest ? above : greatest;
    return static_cast<int>(within + kRounder - kRounder + zero_point);
  };
}

// Nothing unless there is one scale, and the array that is read has no gaps.
std::optional<ByteCoding> coding_of_run(const Array& input, const Array& scales, float zero_point, DataType type) {
  if (element_size(type) != 1 || scales.elements() != 1 || !input.is_packed(input.order())) return std::nullopt;
  return ByteCoding{*scales.data<float>(), zero_point, type == DataType::kInt8};
}

// To a short integer.
Array quantised_in_one_pass(const Array& floats, const Array& scales, float zero_point, DataType type) {
  Array result = Array::allocate(type, floats.shape, floats.order());
  if (const auto coding = coding_of_run(floats, scales, zero_point, type)) {
    routines().quantise_run(floats.data<float>(), result.data<std::uint8_t>(), floats.elements(), *coding);
    return result;
  }
  with_short_integer(type, [&]<class T>(T) {
    const auto quantise = [round = rounding_to<T>(zero_point)](float x, float scale) { return round(x / scale); };
    map_with_parameter<T, float, float>(result, floats, scales, quantise);
  });
  return result;
}

}  // namespace

bool is_fixed(const Value& value) {
  const auto is_constant = [](const Value* input) { return input == nullptr || input->constant; };
  return value.constant || (value.producer != nullptr && is(*value.producer, kDequantises) &&
                            std::ranges::all_of(value.producer->inputs, is_constant));
}

bool is_stored(const Node& node, const QuantisedInput& operand) {
  return node.inputs[operand.values]->constant &&
         (!node.has_input(operand.zero_point) || node.inputs[operand.zero_point]->constant);
}

DataType difference_type(const Node& node, std::initializer_list<QuantisedInput> operands) {
  for (const QuantisedInput& operand : operands)
    for (const std::size_t i : {operand.values, operand.zero_point})
      if (node.has_input(i) && element_size(native_type(node.input(i).dtype)) > 1) return DataType::kInt64;
  return DataType::kInt16;
}

Array without_zero_point(Call& call, const QuantisedInput& operand, int dim, DataType type) {
  const Array values = call.in_once(operand.values);
  const Array zero_point = call.has(operand.zero_point)
                               ? call.in(operand.zero_point).as(type).along(dim, values.shape.size())
                               : Array::filled(type, {}, 0);
  if (type == DataType::kInt64) return minus(values, zero_point);
  Array result = Array::allocate(type, values.shape, values.order());
  const auto subtract = [&]<class T>(T) {
    map_with_parameter<std::int16_t, T, std::int16_t>(result, values, zero_point, std::minus());
  };
  values.dtype == DataType::kInt8 ? subtract(std::int8_t{}) : subtract(std::uint8_t{});
  return result;
}

namespace {

// Rounds to the nearest, ties to even, adds the zero point and saturates to the type.
Array quantised(const Array& scaled, const Array& zero_point, DataType type) {
  const auto least = static_cast<float>(range_of(type).least), greatest = static_cast<float>(range_of(type).greatest);
  const Array result = Array::allocate(DataType::kFloat32, scaled.shape, scaled.order());
  combine<float>(result, scaled.as(DataType::kFloat32), zero_point.as(DataType::kFloat32),
                 [=](float x, float zero) { return std::clamp(std::nearbyint(x) + zero, least, greatest); });
  return result.as(type);
}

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

bool has_one_zero_point(Call& call) { return !call.has(2) || call.in(2).elements() == 1; }
float only_zero_point(Call& call) { return call.has(2) ? static_cast<float>(call.scalar(2)) : 0; }

Array divided(const Array& x, const Array& scale) {
  Array result = Array::allocate(DataType::kFloat32, x.shape, x.order());
  combine<float>(result, x.as(DataType::kFloat32), scale, std::divides());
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
  if (is_short_integer(type) && has_one_zero_point(call) && call.in(0).dtype == DataType::kFloat32)
    return quantised_in_one_pass(call.in(0), parameter(call, 1), only_zero_point(call), type);
  return quantised(in_steps(call), parameter(call, 2), type);
}

Array dequantise(Call& call) {
  const Array& values = call.in(0);
  if (!is_short_integer(values.dtype) || !has_one_zero_point(call))
    return times(minus(values.as(DataType::kFloat32), parameter(call, 2)), parameter(call, 1));
  Array result = Array::allocate(DataType::kFloat32, values.shape, values.order());
  const Array scales = parameter(call, 1);
  const float zero_point = only_zero_point(call);
  if (const auto coding = coding_of_run(values, scales, zero_point, values.dtype)) {
    routines().dequantise_run(values.data<std::uint8_t>(), result.data<float>(), values.elements(), *coding);
    return result;
  }
  const auto widen = [zero_point](float x, float scale) { return (x - zero_point) * scale; };
  with_short_integer(values.dtype,
                     [&]<class T>(T) { map_with_parameter<float, T, float>(result, values, scales, widen); });
  return result;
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

Array requantised(Call& call, const Array& sums, const Array& weight_scales) {
  constexpr std::size_t kInputScale = 1, kResultScale = 6, kResultZeroPoint = 7;
  const Array scales = divided(times(weight_scales.as(DataType::kFloat32), call.scalar(kInputScale)),
                               call.in(kResultScale).as(DataType::kFloat32).reshaped({}));
  const DataType type = call.node.output().dtype;
  if (sums.dtype != DataType::kInt32 || !is_short_integer(type))
    return quantised(times(sums.as(DataType::kFloat32), scales), call.in(kResultZeroPoint).reshaped({}), type);
  Array result = Array::allocate(type, sums.shape, sums.order());
  with_short_integer(type, [&]<class T>(T) {
    const auto round = rounding_to<T>(static_cast<float>(call.scalar(kResultZeroPoint)));
    const auto rescale = [round](std::int32_t sum, float scale) { return round(static_cast<float>(sum) * scale); };
    map_with_parameter<T, std::int32_t, float>(result, sums, scales, rescale);
  });
  return result;
}

DynamicallyQuantised quantised_dynamically(const Array& floats) {
  const Array x = floats.as(DataType::kFloat32).row_major();
  const auto element = [values = x.data<float>()](std::int64_t i) { return values[i]; };
  const auto least = fold_lanes<float>(x.elements(), 0, element, [](float a, float b) { return std::min(a, b); });
  const auto greatest = fold_lanes<float>(x.elements(), 0, element, [](float a, float b) { return std::max(a, b); });
  const float step = greatest == least ? 1 : (greatest - least) / 255;
  const Array scale = Array::filled(DataType::kFloat32, {}, step);
  const Array zero = Array::filled(DataType::kUInt8, {}, std::nearbyint(std::clamp(-least / step, 0.0F, 255.0F)));
  return {quantised_in_one_pass(x, scale, *zero.data<std::uint8_t>(), DataType::kUInt8), scale, zero};
}

}  // namespace tilecheck
