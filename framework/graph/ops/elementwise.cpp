#include "graph/ops/elementwise.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "core/elements.h"
#include "core/work.h"

namespace tilecheck {

Shape operand_shape(const Node& node, std::size_t i) {
  Shape shape = node.shape(i);
  if (i != 1 || node.opset >= 7 || node.input(1).elements() == 1) return shape;
  const bool per_channel = node.type == "PRelu" && shape.size() == 1 && node.input(0).rank() > 1;
  if (!per_channel && !(node.integer("broadcast", 0) != 0 && node.has("axis"))) return shape;
  const std::size_t rest = node.shape(0).size() - node.axis(node.integer("axis", 1), node.shape(0).size());
  node.require(shape.size() <= rest, "the second operand does not fit at its axis");
  shape.resize(rest, 1);
  return shape;
}

namespace {

using Kind = Activation::Kind;
using work::kSimple;
using work::kTranscendental;

enum class Takes { kAnything, kFloats, kIntegers, kBools };

void check_dtype(const Node& node, Takes takes) {
  if (takes == Takes::kFloats) require_floating(node);
  if (takes == Takes::kIntegers) require_integers(node, 0);
  if (takes == Takes::kBools) node.require(node.input(0).dtype == DataType::kBool, "needs bool values");
}

Shape broadcast_inputs(const Node& node) {
  Shape shape;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) shape = broadcast_shapes(node, shape, operand_shape(node, i));
  return shape;
}

OpDef unary(const char* name, std::int64_t flops, Takes takes = Takes::kFloats, int since = 1) {
  return {.name = name,
          .since = since,
          .traits = kElementwise,
          .infer =
              [takes](const Node& node) {
                check_dtype(node, takes);
                return same_as_input(node);
              },
          .cost = per_output_element(flops)};
}

OpDef activation(OpDef def, std::function<Activation(const Node&)> as_activation) {
  def.as_activation = std::move(as_activation);
  return def;
}

OpDef activation(OpDef def, Kind kind) {
  return activation(std::move(def), [kind](const Node&) { return Activation{kind}; });
}

OpDef predicate(const char* name) {
  OpDef def = unary(name, kSimple).with_traits(kExact);
  def.infer = [](const Node& node) {
    require_floating(node);
    return Types{{DataType::kBool, node.shape(0)}};
  };
  return def;
}

OpDef binary(const char* name, unsigned traits = 0, Takes takes = Takes::kAnything,
             std::optional<DataType> gives = {}) {
  const auto infer = [=](const Node& node) {
    check_dtype(node, takes);
    for (std::size_t i = 1; i < node.inputs.size(); ++i) require_same_dtype(node, {0, static_cast<int>(i)});
    return Types{{gives.value_or(node.input(0).dtype), broadcast_inputs(node)}};
  };
  const auto cost = [](const Node& node) { return per_output_element(std::ssize(node.inputs) - 1)(node); };
  return {.name = name,
          .attributes = {"axis", "broadcast"},
          .min_inputs = 2,
          .max_inputs = 2,
          .traits = kElementwise | traits,
          .infer = infer,
          .cost = cost};
}

OpDef comparison(const char* name, unsigned traits = 0) {
  return binary(name, traits | kExact, Takes::kAnything, DataType::kBool);
}

OpDef variadic(const char* name, Takes takes = Takes::kAnything) {
  OpDef def = binary(name, kCommutative, takes);
  def.attributes.clear();
  def.min_inputs = 1;
  def.max_inputs = kAnyNumber;
  return def;
}

OpDef checked(OpDef def, std::string attribute, std::vector<std::string> choices) {
  def.attributes.push_back(attribute);
  def.infer = [infer = def.infer, attribute = std::move(attribute), choices = std::move(choices)](const Node& node) {
    node.choice(attribute, choices);
    return infer(node);
  };
  return def;
}

OpDef square_root() {
  OpDef def = unary("Sqrt", kTranscendental).with_traits(kLimitsRange);
  def.exponent = [](const Node&) { return 0.5; };
  return def;
}

OpDef multiplication() {
  OpDef def = binary("Mul", kCommutative);
  def.exponent = [](const Node& node) { return node.inputs[0] == node.inputs[1] ? std::optional(2.0) : std::nullopt; };
  return def;
}

bool is_approximate(const Node& gelu) { return gelu.text("approximate", "none") == "tanh"; }

std::vector<Value*> compose_gelu(const Node& node, Composer& emit) {
  Value* const x = node.inputs[0];
  const auto times = [&](Value* a, Value* b) { return emit.op("Mul", {a, b}); };
  const auto number = [&](double value) { return emit.scalar(x->type.dtype, value); };
  Value* curve = nullptr;
  if (is_approximate(node)) {
    Value* cube = times(x, times(x, x));
    Value* sum = emit.op("Add", {x, times(cube, number(0.044715))});
    curve = emit.op("Tanh", {times(sum, number(std::sqrt(2 / std::numbers::pi)))});
  } else {
    curve = emit.op("Erf", {emit.op("Div", {x, number(std::numbers::sqrt2)})});
  }
  Value* product = times(x, emit.op("Add", {curve, number(1)}));
  return {times(product, number(0.5))};
}

OpDef gelu() {
  OpDef def = checked(unary("Gelu", work::kGelu, Takes::kFloats, 20), "approximate", {"none", "tanh"});
  def.as_activation = [](const Node& node) { return Activation{is_approximate(node) ? Kind::kGeluTanh : Kind::kGelu}; };
  def.compose = compose_gelu;
  return def;
}

Types infer_clip(const Node& node) {
  require_same_dtype(node, {0, 1, 2});
  for (const int i : {1, 2})
    node.require(!node.has_input(i) || node.input(i).elements() == 1, "its bounds must be scalars");
  return same_as_input(node);
}

Activation clip_as_activation(const Node& node) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const auto bound = [&](std::size_t i, const char* attribute, float fallback) {
    return node.has_input(i) ? node.inputs[i]->scalar() : std::optional<double>(node.real(attribute, fallback));
  };
  const auto least = bound(1, "min", -kInfinity), greatest = bound(2, "max", kInfinity);
  if (!least || !greatest || !(*least <= *greatest)) return {};
  return {Kind::kClip, static_cast<float>(*least), static_cast<float>(*greatest)};
}

Types infer_cast(const Node& node, DataType dtype) {
  node.choice("round_mode", {"up", "down", "nearest"});
  return {{dtype, node.shape(0)}};
}

Types infer_bit_cast(const Node& node) {
  const DataType dtype = data_type_attribute(node, "to");
  node.require(element_bits(dtype) == element_bits(node.input(0).dtype), "the two types must have as many bits");
  return {{dtype, node.shape(0)}};
}

Types infer_where(const Node& node) {
  check_dtype(node, Takes::kBools);
  require_same_dtype(node, {1, 2});
  return {{node.input(1).dtype, broadcast_inputs(node)}};
}

const OpFamily kElementwiseOps(
    "element-wise",
    {
        unary("Abs", kSimple, Takes::kAnything).with_traits(kExact),
        unary("Neg", kSimple, Takes::kAnything).with_traits(kExact),
        unary("Sign", kSimple, Takes::kAnything).with_traits(kLimitsRange | kExact),
        unary("Not", kSimple, Takes::kBools).with_traits(kExact),
        unary("BitwiseNot", kSimple, Takes::kIntegers).with_traits(kExact),
        unary("Ceil", kSimple).with_traits(kExact),
        unary("Floor", kSimple).with_traits(kExact),
        unary("Round", kSimple).with_traits(kExact),
        unary("Reciprocal", kSimple),
        square_root(),
        unary("Exp", kTranscendental),
        unary("Log", kTranscendental).with_traits(kLimitsRange),
        unary("Erf", kTranscendental).with_traits(kLimitsRange),
        unary("Sin", kTranscendental).with_traits(kLimitsRange),
        unary("Cos", kTranscendental).with_traits(kLimitsRange),
        unary("Tan", kTranscendental),
        unary("Asin", kTranscendental),
        unary("Acos", kTranscendental),
        unary("Atan", kTranscendental).with_traits(kLimitsRange),
        unary("Sinh", kTranscendental),
        unary("Cosh", kTranscendental),
        unary("Asinh", kTranscendental).with_traits(kLimitsRange),
        unary("Acosh", kTranscendental).with_traits(kLimitsRange),
        unary("Atanh", kTranscendental),
        unary("Elu", kSimple).with({"alpha"}),
        unary("Selu", kSimple, Takes::kFloats, 6).with({"alpha", "gamma"}),
        unary("Celu", kSimple).with({"alpha"}),
        unary("ThresholdedRelu", kSimple).with_traits(kExact).with({"alpha"}),
        unary("HardSigmoid", kSimple).with_traits(kLimitsRange).with({"alpha", "beta"}),
        unary("HardSwish", kSimple),
        unary("Softplus", kSimple),
        unary("Softsign", kSimple).with_traits(kLimitsRange),
        unary("Shrink", kSimple).with({"bias", "lambd"}),
        unary("Mish", kTranscendental),
        predicate("IsNaN"),
        predicate("IsInf").with({"detect_negative", "detect_positive"}),
        activation(unary("Relu", kSimple, Takes::kAnything).with_traits(kExact), Kind::kRelu),
        activation(unary("Sigmoid", kTranscendental).with_traits(kLimitsRange), Kind::kSigmoid),
        activation(unary("Tanh", kTranscendental).with_traits(kLimitsRange), Kind::kTanh),
        activation(unary("LeakyRelu", kSimple).with({"alpha"}),
                   [](const Node& node) { return Activation{Kind::kLeakyRelu, node.real("alpha", 0.01F)}; }),
        gelu().also_in_onnxruntime(),
        {.name = "Clip",
         .attributes = {"max", "min"},
         .max_inputs = 3,
         .traits = kElementwise | kExact,
         .infer = infer_clip,
         .cost = per_output_element(kSimple),
         .as_activation = clip_as_activation},
        binary("Add", kCommutative | kTakesActivation),
        multiplication(),
        binary("Sub"),
        binary("Div"),
        binary("Mod").with({"fmod"}),
        binary("PRelu"),
        binary("And", kCommutative, Takes::kBools),
        binary("Or", kCommutative, Takes::kBools),
        binary("Xor", kCommutative, Takes::kBools),
        binary("BitwiseAnd", kCommutative | kExact, Takes::kIntegers),
        binary("BitwiseOr", kCommutative | kExact, Takes::kIntegers),
        binary("BitwiseXor", kCommutative | kExact, Takes::kIntegers),
        checked(binary("BitShift", 0, Takes::kIntegers), "direction", {"LEFT", "RIGHT"}),
        comparison("Equal", kCommutative),
        comparison("Less"),
        comparison("LessOrEqual"),
        comparison("Greater"),
        comparison("GreaterOrEqual"),
        variadic("Sum"),
        variadic("Mean", Takes::kFloats),
        variadic("Min").with_traits(kExact),
        variadic("Max").with_traits(kExact),
        {.name = "Pow",
         .attributes = {"axis", "broadcast"},
         .min_inputs = 2,
         .max_inputs = 2,
         .traits = kElementwise,
         .infer = [](const Node& node) { return Types{{node.input(0).dtype, broadcast_inputs(node)}}; },
         .cost = per_output_element(kTranscendental),
         .exponent = [](const Node& node) { return node.inputs[1]->scalar(); }},
        {.name = "Where",
         .min_inputs = 3,
         .max_inputs = 3,
         .traits = kElementwise | kExact,
         .infer = infer_where,
         .cost = per_output_element(kSimple)},
        {.name = "Cast",
         .attributes = {"round_mode", "saturate", "to"},
         .since = 6,
         .traits = kElementwise | kCasts,
         .infer = [](const Node& node) { return infer_cast(node, data_type_attribute(node, "to")); },
         .cost = no_arithmetic,
         .is_copy = always},
        {.name = "CastLike",
         .attributes = {"round_mode", "saturate"},
         .min_inputs = 2,
         .max_inputs = 2,
         .traits = kElementwise | kCasts,
         .roles = {.types_only = {1}, .unsized = {1}},
         .infer = [](const Node& node) { return infer_cast(node, node.input(1).dtype); },
         .cost = no_arithmetic,
         .is_copy = always},
        {.name = "BitCast",
         .attributes = {"to"},
         .since = 26,
         .traits = kElementwise | kKeepsPrecision,
         .infer = infer_bit_cast,
         .cost = no_arithmetic,
         .is_copy = always},
    });

}  // namespace
}  // namespace tilecheck
