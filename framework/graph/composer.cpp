#include "graph/composer.h"

#include <algorithm>
#include <numeric>

#include "core/elements.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

// The opsets from which these take their axes as an input, and from which Softmax works along one axis.
constexpr int kAxesAsInputOfUnsqueezeAndSum = 13, kAxesAsInputOfOtherReductions = 18, kSoftmaxAlongOneAxis = 13;

}  // namespace

Value* Composer::add(const OpDef& def, Values inputs, Attributes attributes) {
  return add_with_outputs(1, def, std::move(inputs), std::move(attributes))[0];
}

Value* Composer::op(std::string_view type, Values inputs, Attributes attributes) {
  return op_with_outputs(1, type, std::move(inputs), std::move(attributes))[0];
}

Values Composer::op_with_outputs(int outputs, std::string_view type, Values inputs, Attributes attributes) {
  while (!inputs.empty() && inputs.back() == nullptr) inputs.pop_back();
  return add_with_outputs(outputs, require_op_def(type, opset()), std::move(inputs), std::move(attributes));
}

Value* Composer::scalar(DataType dtype, double value) {
  return constant(make_constant(Tensor({dtype, {}}, std::vector{value})));
}

Value* Composer::integers(const Shape& values) { return constant(make_constant(integer_tensor(values))); }

Value* Composer::counting(std::int64_t count) {
  return table({DataType::kInt64, {count}}, [](std::int64_t i) { return static_cast<double>(i); });
}

Value* Composer::table(const TensorType& type, std::function<double(std::int64_t)> element) {
  if (const auto problem = shape_problem(type.shape)) throw InputError({.what = "a tensor " + *problem});
  return constant(derive_constant(type, {}, [type, element = std::move(element)] {
    const Tensor wide = Tensor::uninitialised({DataType::kFloat64, type.shape});
    std::int64_t position = 0;
    for (double& value : wide.data<double>()) value = element(position++);
    return wide.cast(type.dtype);
  }));
}

Value* Composer::reshape(Value* value, const Shape& shape) {
  if (value->type.shape == shape) return value;
  const bool has_zero = std::ranges::count(shape, 0) > 0;  // Which would otherwise stand for the input's size.
  return op("Reshape", {value, integers(shape)}, has_zero ? Attributes{{"allowzero", 1}} : Attributes{});
}

Value* Composer::transpose(Value* value, const Shape& permutation) {
  return std::ranges::is_sorted(permutation) ? value : op("Transpose", {value}, {{"perm", permutation}});
}

Value* Composer::unsqueeze(Value* value, const Shape& axes) {
  if (axes.empty()) return value;
  if (opset() < kAxesAsInputOfUnsqueezeAndSum) return op("Unsqueeze", {value}, {{"axes", axes}});
  return op("Unsqueeze", {value, integers(axes)});
}

Value* Composer::slice(Value* value, std::int64_t axis, std::int64_t begin, std::int64_t end, std::int64_t step) {
  return op("Slice", {value, integers({begin}), integers({end}), integers({axis}), integers({step})});
}

Value* Composer::concat(Values parts, std::int64_t axis) {
  std::erase(parts, nullptr);
  return parts.size() == 1 ? parts[0] : op("Concat", std::move(parts), {{"axis", axis}});
}

Value* Composer::filled(const TensorType& type, double value) {
  return op("Expand", {scalar(type.dtype, value), integers(type.shape)});
}

Value* Composer::cast(Value* value, DataType dtype) {
  return value->type.dtype == dtype ? value : op("Cast", {value}, {{"to", onnx_code(dtype)}});
}

Value* Composer::times(Value* value, double factor) {
  return factor == 1 ? value : op("Mul", {value, scalar(value->type.dtype, factor)});
}

Value* Composer::plus(Value* value, Value* addend) { return addend == nullptr ? value : op("Add", {value, addend}); }

Value* Composer::reduce(std::string_view type, Value* value, const Shape& axes, bool keep_dims) {
  Attributes attributes{{"keepdims", keep_dims ? 1 : 0}};
  if (axes.empty()) return op(type, {value}, attributes);  // Over every axis.
  if (opset() >= (type == "ReduceSum" ? kAxesAsInputOfUnsqueezeAndSum : kAxesAsInputOfOtherReductions))
    return op(type, {value, integers(axes)}, attributes);
  attributes["axes"] = axes;
  return op(type, {value}, attributes);
}

Value* Composer::softmax(std::string_view type, Value* value, int axis) {
  if (opset() >= kSoftmaxAlongOneAxis) return op(type, {value}, {{"axis", axis}});
  Shape swapped(value->type.shape.size());
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[axis], swapped.back());
  return transpose(op(type, {transpose(value, swapped)}, {{"axis", -1}}), swapped);
}

Value* required_input(const Node& node, std::size_t i) {
  node.input(i);
  return node.inputs[i];
}

Attributes attributes_named(const Node& node, const std::vector<std::string>& names) {
  Attributes attributes;
  for (const std::string& name : names)
    if (node.has(name)) attributes[name] = node.attributes.at(name);
  return attributes;
}

}  // namespace tilecheck
