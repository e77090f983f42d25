#include "faults/undefined.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "kernels/arithmetic.h"

namespace tilecheck::faults {
namespace {

bool is_integer_type(DataType type) { return !is_floating(type) && type != DataType::kBool; }

bool fits(double value, DataType type) {
  constexpr double kLargestExactInteger = 0x1p53;
  const IntegerRange range = range_of(type);
  return value >= static_cast<double>(range.least) && value <= static_cast<double>(range.greatest) &&
         std::abs(value) <= kLargestExactInteger;
}

bool does_integer_arithmetic(const Node& node) {
  // The least integer has no opposite.
  const bool can_overflow = !is_exact(node) || node.type == "Abs" || node.type == "Neg";
  return is_integer_type(node.output().dtype) && node.has_input(0) && node.input(0).dtype == node.output().dtype &&
         node.def->roles.scales.empty() && node.bodies.empty() && !node.def->custom_kernel && can_overflow &&
         !is(node, kKeepsPrecision) && !is(node, kCasts) && !node.outputs[0]->constant;
}

// The same op on real numbers shows whether the result overflows, or has a fraction that nobody says how to round.
std::string why_integers_undefined(const Node& node, const std::vector<Array>& inputs) {
  const DataType type = node.output().dtype;
  if ((node.type == "Div" || node.type == "Mod") && any_element(inputs[1], [](double x) { return x == 0; }))
    return "divides by zero";
  if (node.type == "BitShift")
    return any_element(inputs[1], [&](double x) { return x >= element_bits(type); }) ? "shifts all bits out" : "";
  const auto reals = retyped(node, [&](DataType each) { return each == type; });
  const Array exact = run_as_typed(reals->node(), inputs).front();
  if (any_element(exact, [&](double x) { return !fits(x, type); })) return str_cat("overflows ", type);
  const bool truncates = node.type == "Div";
  return !truncates && any_element(exact, [](double x) { return x != std::trunc(x); }) ? "has to round an integer" : "";
}

// Adding ones in place of the updates counts how often each element is written.
bool writes_an_element_twice(const Node& node, std::vector<Array> inputs) {
  if (node.type == "MaxUnpool") {
    std::vector<double> indices = inputs[1].to_tensor(DataType::kInt64).values();
    std::ranges::sort(indices);
    return std::ranges::adjacent_find(indices) != indices.end();
  }
  if (!node.type.starts_with("Scatter") || node.text("reduction", "none") != "none") return false;
  DetachedNode counting(node);
  counting.node().attributes["reduction"] = std::string("add");
  for (Value* value : {counting.node().inputs[0], counting.node().inputs[2], counting.node().outputs[0]})
    value->type.dtype = DataType::kFloat64;
  inputs[0] = Array::filled(DataType::kFloat64, inputs[0].shape, 0);
  inputs[2] = Array::filled(DataType::kFloat64, inputs[2].shape, 1);
  return any_element(run_as_typed(counting.node(), inputs).front(), [](double count) { return count > 1; });
}

// Otherwise a coordinate that lies on the edge between two elements can round to either.
bool has_exact_coordinates(const Node& resize) {
  if (resize.text("coordinate_transformation_mode", "") == "align_corners") return false;
  for (std::size_t i = 0; i < resize.shape(0).size(); ++i) {
    int exponent = 0;
    const double ratio = static_cast<double>(resize.output().shape[i]) / static_cast<double>(resize.shape(0)[i]);
    if (ratio != std::trunc(ratio) && std::frexp(ratio, &exponent) != 0.5) return false;
  }
  return true;
}

bool divides_by_zero_inside(const Node& node, const std::vector<Array>& inputs) {
  for (const int i : node.def->roles.scales)
    if (node.has_input(i) && is_floating(node.input(i).dtype) && !is(node, kDequantises) &&
        any_element(inputs[i], [](double x) { return x == 0; }))
      return true;
  if (node.type == "DynamicQuantizeLinear") return !any_element(inputs[0], [](double x) { return x != 0; });
  if (node.type == "Celu") return node.real("alpha", 1) == 0;
  const bool is_deviation = node.type == "Sqrt" && node.whole && node.whole->type == "MeanVarianceNormalization";
  return is_deviation && any_element(inputs[0], [](double x) { return x == 0; });
}

// A signal has a batch, a length and one or two parts. Only a real one has a side that can be left out.
bool transforms_no_signal(const Node& node) {
  if (node.type != "DFT" && node.type != "STFT") return false;
  const bool is_short_time = node.type == "STFT";
  const bool is_one_sided = node.integer("onesided", is_short_time ? 1 : 0) != 0 && node.integer("inverse", 0) == 0;
  return node.input(0).rank() < 3 || (is_one_sided && node.shape(0).back() != 1) ||
         (is_short_time && node.input(1).rank() > 0);
}

bool has_window_in_padding(const Node& pool, const std::vector<Array>& inputs) {
  const auto reals = retyped(pool, [&](DataType type) { return type == pool.input(0).dtype; });
  const Array pooled = run_as_typed(reals->node(), {Array::filled(DataType::kFloat64, inputs[0].shape, 1)}).front();
  return any_element(pooled, [](double x) { return x != 1; });
}

bool pads_a_whole_stride(const Node& node) {
  const Shape extra = node.integers("output_padding"), strides = node.integers("strides", Shape(extra.size(), 1));
  return !extra.empty() && !std::ranges::equal(extra, strides, std::less());
}

}  // namespace

std::string why_undefined(const Node& node, const std::vector<Array>& inputs) {
  if (is(node, kRandom)) return "is random";
  if (node.output().elements() == 0) return "";
  if (is(node, kReduces) && inputs[0].elements() == 0) return "reduces nothing";
  if (is(node, kCasts) && is_floating(node.input(0).dtype) && is_integer_type(node.output().dtype) &&
      any_element(inputs[0], [&](double x) { return !fits(x, node.output().dtype); }))
    return str_cat("casts a number that ", node.output().dtype, " cannot hold");
  if (node.type == "TopK" && node.integer("sorted", 1) == 0) return "may give its results in any order";
  if (node.type == "Resize" && node.text("mode", "nearest") == "nearest" && !has_exact_coordinates(node))
    return "rounds its coordinates";
  if (divides_by_zero_inside(node, inputs)) return "divides by zero";
  if (node.type == "ConvTranspose" && pads_a_whole_stride(node)) return "has more output_padding than ONNX allows";
  if (node.type == "MaxUnpool" && node.has_input(2)) return "has an output_shape, which runtimes read differently";
  if (node.type == "OneHot" && any_element(inputs[0], [](double x) { return x != std::trunc(x); }))
    return "has an index that is not whole, which runtimes read differently";
  if (transforms_no_signal(node)) return "is given something other than the signal that ONNX describes";
  if (node.def->takes_attribute("clip") && node.real("clip", 1) <= 0) return "clips to a range that is empty";
  if (node.type == "MaxPool" && has_window_in_padding(node, inputs))
    return "has a window that lies wholly in its padding";
  if (writes_an_element_twice(node, inputs)) return "writes one element twice";
  return does_integer_arithmetic(node) ? why_integers_undefined(node, inputs) : "";
}

bool picks_among_equals(const Node& node) {
  return is(node, kRanks) || node.type == "Hardmax" || (node.type == "MaxPool" && node.outputs.size() > 1);
}

std::unique_ptr<DetachedNode> retyped(const Node& node, const std::function<bool(DataType)>& widens, DataType wide) {
  auto copy = std::make_unique<DetachedNode>(node);
  Node& typed = copy->node();
  for (std::size_t i = 0; i < typed.inputs.size(); ++i) {
    const bool is_number = !has_role(node, i, &InputRoles::statics) && !has_role(node, i, &InputRoles::indices);
    if (node.has_input(i)) {
      typed.inputs[i]->is_bounded = node.inputs[i]->is_bounded;
      typed.inputs[i]->at_bound = node.inputs[i]->at_bound;
    }
    if (!node.has_input(i) || !is_number || !widens(node.input(i).dtype)) continue;
    typed.inputs[i]->type.dtype = wide;
    typed.inputs[i]->constant = nullptr;
  }
  for (std::size_t i = 0; i < typed.outputs.size(); ++i) {
    typed.outputs[i]->is_bounded = node.outputs[i]->is_bounded;
    if (widens(node.output(i).dtype)) typed.outputs[i]->type.dtype = wide;
  }
  return copy;
}

std::vector<Array> run_as_typed(const Node& node, std::vector<Array> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (inputs[i].defined()) inputs[i] = inputs[i].as(node.input(i).dtype);
  NodeState state;
  return execute(node, std::move(inputs), state);
}

bool any_element(const Array& array, const std::function<bool(double)>& holds) {
  const Array numbers = array.as(DataType::kFloat64).packed(array.order());
  return std::any_of(numbers.data<double>(), numbers.data<double>() + numbers.elements(), std::cref(holds));
}

}  // namespace tilecheck::faults
