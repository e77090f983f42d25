#include "faults/edits.h"

#include <algorithm>
#include <cmath>

#include "graph/constant.h"
#include "kernels/array.h"

namespace tilecheck::faults {
namespace {

using OpChange = std::function<bool(Case&, Op&)>;
using TensorChange = std::function<std::optional<Tensor>(const Tensor&)>;

// An op is known by its first output.
Edit on_op(const Op& listed, OpChange change) {
  return [key = listed.outputs.front(), change = std::move(change)](Case source) -> std::optional<Case> {
    const auto op = std::ranges::find_if(source.ops, [&](const Op& each) { return each.outputs.front() == key; });
    if (op == source.ops.end() || !change(source, *op)) return std::nullopt;
    return without_dead_code(std::move(source));
  };
}

Edit on_tensor(const std::string& name, TensorChange change) {
  return [name, change = std::move(change)](Case source) -> std::optional<Case> {
    Tensors& home = source.inputs.contains(name) ? source.inputs : source.weights;
    const std::optional<Tensor> changed = home.contains(name) ? change(home.at(name)) : std::nullopt;
    if (!changed) return std::nullopt;
    home[name] = *changed;
    return source;
  };
}

Tensors tensors_of(const Case& source) {
  Tensors all = source.inputs;
  all.insert(source.weights.begin(), source.weights.end());
  return all;
}

bool is_read(const Case& source, const std::string& name) {
  return std::ranges::count(source.outputs, name) > 0 ||
         std::ranges::any_of(source.ops, [&](const Op& op) { return std::ranges::count(op.reads(), name) > 0; });
}

// Its readers take one of its inputs instead.
bool bypass(Case& source, Op& op, std::size_t input) {
  if (input >= op.inputs.size() || op.inputs[input].empty() || op.outputs.size() > 1) return false;
  const std::string from = op.outputs.front(), to = op.inputs[input];
  const bool is_given = source.inputs.contains(to) || source.weights.contains(to);
  if (std::ranges::count(source.outputs, from) > 0 && (is_given || std::ranges::count(source.outputs, to) > 0))
    return false;
  for (Op& reader : source.ops) std::ranges::replace(reader.inputs, from, to);
  std::ranges::replace(source.outputs, from, to);
  return true;
}

bool make_filler(Case& source, Op& op, std::size_t input) {
  if (source.ops.size() == 1 || op.type == kFillerOp || input >= op.inputs.size() || op.inputs[input].empty())
    return false;
  op = {.type = kFillerOp, .name = op.name, .inputs = {op.inputs[input]}, .outputs = {op.outputs.front()}};
  return true;
}

bool drop_last_input(Case& /*source*/, Op& op) {
  if (op.inputs.size() < 2) return false;
  op.inputs.pop_back();
  return true;
}

bool drop_last_output(Case& source, Op& op) {
  if (op.outputs.size() < 2 || is_read(source, op.outputs.back())) return false;
  op.outputs.pop_back();
  return true;
}

Tensor cropped(const Tensor& tensor, const Shape& shape) {
  Array array = Array::from(tensor);
  for (int i = 0; i < array.rank(); ++i) array = array.sliced(i, 0, shape[i]);
  return array.to_tensor(tensor.dtype());
}

bool could_be_a_shape(const Tensor& tensor) {
  constexpr std::int64_t kLongestShape = 8;
  return tensor.dtype() == DataType::kInt64 && tensor.type().rank() <= 1 && tensor.elements() <= kLongestShape;
}

// Whole numbers before halves, before sixteenths.
TensorChange rounded_to(double step) {
  return [step](const Tensor& tensor) -> std::optional<Tensor> {
    const std::vector<double> before = tensor.values();
    std::vector<double> after = before;
    for (double& value : after) value = std::round(value / step) * step + 0.0;
    const auto is_same = [](double a, double b) { return a == b || std::isnan(a); };
    if (std::ranges::equal(before, after, is_same)) return std::nullopt;
    return Tensor(tensor.type(), after);
  };
}

TensorChange filled_with(double value) {
  return [value](const Tensor& tensor) -> std::optional<Tensor> {
    const std::vector<double> values = tensor.values();
    if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) return std::nullopt;
    return Tensor(tensor.type(), std::vector(values.size(), value));
  };
}

}  // namespace

std::vector<Edit> structure_edits(const Case& source) {
  std::vector<Edit> edits;
  for (const std::string& output : source.outputs)
    edits.emplace_back([output](Case fewer) -> std::optional<Case> {
      if (fewer.outputs.size() < 2 || std::erase(fewer.outputs, output) == 0) return std::nullopt;
      return without_dead_code(std::move(fewer));
    });
  for (const Op& op : source.ops)
    for (std::size_t i = 0; i < op.inputs.size(); ++i)
      edits.push_back(on_op(op, [i](Case& whole, Op& each) { return bypass(whole, each, i); }));
  for (const Op& op : source.ops) {
    for (std::size_t i = 0; i < op.inputs.size(); ++i)
      edits.push_back(on_op(op, [i](Case& whole, Op& each) { return make_filler(whole, each, i); }));
    edits.push_back(on_op(op, drop_last_input));
    edits.push_back(on_op(op, drop_last_output));
    for (const auto& attribute : op.attributes)
      edits.push_back(on_op(op, [name = attribute.first](Case&, Op& each) { return each.attributes.erase(name) > 0; }));
  }
  return edits;
}

Shape sizes_in(const Case& source) {
  std::set<std::int64_t, std::greater<>> sizes;
  for (const auto& [name, tensor] : tensors_of(source)) sizes.insert(tensor.shape().begin(), tensor.shape().end());
  return {sizes.begin(), sizes.end()};
}

Case with_size_replaced(Case source, std::int64_t size, std::int64_t smaller) {
  for (Tensors* tensors : {&source.inputs, &source.weights})
    for (auto& [name, tensor] : *tensors) {
      if (tensors == &source.weights && could_be_a_shape(tensor)) {
        std::vector<std::int64_t> numbers = integers_of(tensor);
        std::ranges::replace(numbers, size, smaller);
        tensor = integer_tensor(numbers).reshaped(tensor.shape());
      } else if (std::ranges::count(tensor.shape(), size) > 0) {
        Shape shape = tensor.shape();
        std::ranges::replace(shape, size, smaller);
        tensor = cropped(tensor, shape);
      }
    }
  for (Op& op : source.ops)
    if (const auto group = op.attributes.find("group"); group != op.attributes.end())
      if (auto* count = std::get_if<std::int64_t>(&group->second); count != nullptr && *count == size) *count = smaller;
  return source;
}

std::vector<Edit> shape_edits(const Case& source) {
  std::vector<Edit> edits;
  for (const std::int64_t size : sizes_in(source))
    for (const std::int64_t smaller : std::set<std::int64_t>{1, 2, 3, 4, size / 2})
      if (smaller > 0 && smaller < size)
        edits.emplace_back([=](const Case& whole) -> std::optional<Case> {
          Case part = with_size_replaced(whole, size, smaller);
          return sizes_in(part) == sizes_in(whole) ? std::nullopt : std::optional(std::move(part));
        });
  for (const auto& [name, listed] : tensors_of(source))
    for (int axis = 0; axis < listed.type().rank() && !could_be_a_shape(listed); ++axis)
      for (const std::int64_t divisor : {INT32_MAX, 2})
        edits.push_back(on_tensor(name, [=](const Tensor& tensor) -> std::optional<Tensor> {
          Shape shape = tensor.shape();
          if (shape[axis] < 2) return std::nullopt;
          shape[axis] = (shape[axis] + divisor - 1) / divisor;
          return cropped(tensor, shape);
        }));
  return edits;
}

std::vector<Edit> value_edits(const Case& source) {
  std::vector<Edit> edits;
  for (const auto& [name, tensor] : tensors_of(source))
    if (is_floating(tensor.dtype()))
      for (const TensorChange& change :
           {filled_with(1), filled_with(-1), rounded_to(1), rounded_to(0.5), rounded_to(1.0 / 16)})
        edits.push_back(on_tensor(name, change));
  return edits;
}

}  // namespace tilecheck::faults
