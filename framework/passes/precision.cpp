#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "graph/value_map.h"
#include "model/emitter.h"
#include "passes/delicate_ops.h"
#include "passes/passes.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

constexpr float kLargestHalf = 65504, kSmallestHalf = 0x1p-24F;
// What stands in for a constant beyond float16. Two of them, or one and a score, still add up to a finite number.
constexpr float kVeryLarge = 30000;

// Attention masks use the least float32, which as an infinity would make NaN. So would an epsilon that became 0.
Tensor saturated_halves(const Tensor& floats) {
  const Tensor clamped = Tensor::uninitialised(floats.type());
  std::ranges::transform(floats.data<const float>(), clamped.data<float>().begin(),
                         [scalar = floats.elements() == 1](float x) {
                           if (std::isfinite(x) && std::abs(x) > kLargestHalf) return std::copysign(kVeryLarge, x);
                           return scalar && x != 0 && std::abs(x) < kSmallestHalf ? std::copysign(kSmallestHalf, x) : x;
                         });
  return clamped.cast(DataType::kFloat16);
}

bool answers_to(const NodeInfo& node, const std::string& glob) {
  return name_matches(glob, node.name) ||
         std::ranges::any_of(node.sources, [&](const std::string& source) { return name_matches(glob, source); });
}

// The parts of an exempt op are exempt too.
bool is_exempt(const NodeInfo& node, const PrecisionExemptions& exempt) {
  return std::ranges::any_of(exempt.types, [&](const std::string& type) { return is_of_type(node, type); }) ||
         std::ranges::any_of(exempt.ops, [&](const std::string& glob) { return answers_to(node, glob); }) ||
         (node.whole && is_exempt(*node.whole, exempt));
}

// A count of elements easily passes float16's range. One that depends on data cannot be clamped as a constant is.
bool reads_large_count(const Node& node) {
  return std::ranges::any_of(node.inputs, [](const Value* input) {
    if (input == nullptr || !input->at_bound || input->type.dtype != DataType::kFloat32) return false;
    return std::ranges::any_of(input->at_bound->get().values(), [](double x) { return std::abs(x) > kLargestHalf; });
  });
}

// Rounding must not change such a constant. A large view of a weight is none, but one that folding would have copied.
bool may_decide_shapes(const Node& node) {
  return node.outputs[0]->constant && !(is(node, kView) && node.output().bytes() > kLeastTiedView);
}

class Lowering {
 public:
  explicit Lowering(Graph& graph) : graph_(graph) {
    for (const Value* value : graph.values()) stored_[value] = value->type.dtype;
  }

  // Gives a node its inputs in float16, or as they were stored. True if it now computes in float16.
  bool convert(Node& node, bool lower) {
    bool lowered = false;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (!node.has_input(i)) continue;
      const bool narrows =
          lower && stored_.at(node.inputs[i]) == DataType::kFloat32 && !has_role(node, i, &InputRoles::statics);
      lowered = lowered || narrows;
      graph_.set_input(
          node, i, &in_type(*node.inputs[i], narrows ? DataType::kFloat16 : stored_.at(node.inputs[i]), node, &node));
    }
    if (lower && is(node, kCasts) && node.has("to") && node.output().dtype == DataType::kFloat32)
      node.attributes["to"] = onnx_code(DataType::kFloat16);
    if (lower) infer_outputs(node);
    return lowered;
  }

  void restore_outputs() {
    for (std::size_t i = 0; i < graph_.outputs().size(); ++i) {
      Value& value = *graph_.outputs()[i].value;
      if (value.producer != nullptr && stored_.contains(&value))
        graph_.replace_outputs(value, in_type(value, stored_.at(&value), *value.producer, nullptr));
    }
  }

 private:
  Value& in_type(Value& value, DataType dtype, const Node& origin, const Node* before) {
    if (value.type.dtype == dtype) return value;
    Value*& twin = twins_[&value];
    if (twin != nullptr) return *twin;
    if (value.is_weight()) {
      const auto narrow = [constant = value.constant] { return saturated_halves(constant->get()); };
      return *(twin = &graph_.add_weight(value.name + "/fp16",
                                         derive_constant({dtype, value.type.shape}, {value.constant}, narrow)));
    }
    const NodeInfo cast{.name = value.name, .module = origin.module, .whole = origin.whole};
    return *(twin = Emitter(graph_, cast, before).op("Cast", {&value}, {{"to", onnx_code(dtype)}}));
  }

  Graph& graph_;
  ValueMap<DataType> stored_;
  ValueMap<Value*> twins_;  // The same value in the other precision.
};

}  // namespace

void require_exempt_ops(const Graph& graph, const PrecisionExemptions& exempt) {
  for (const std::string& glob : exempt.ops) {
    if (std::ranges::any_of(graph.nodes(), [&](const Node& node) { return answers_to(node, glob); })) continue;
    std::vector<std::string> names;
    for (const Node& node : graph.nodes()) names.push_back(node.name);
    throw InputError({"option fp16SkipOps", "no op is called " + quote(glob), suggest(glob, names)});
  }
}

Changes lower_precision(Graph& graph, const PrecisionExemptions& exempt) {
  Changes changes;
  Lowering lowering(graph);
  const auto delicate = delicate_ops(graph);
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    Node& node = *next++;
    const bool lower = node.understood() && !is(node, kKeepsPrecision) && !may_decide_shapes(node) &&
                       !node.outputs[0]->at_bound && !reads_large_count(node) && !delicate.contains(&node) &&
                       !is_exempt(node, exempt);
    const DataType result = lower ? node.output().dtype : DataType::kBool;
    if (lowering.convert(node, lower) || (lower && node.output().dtype != result))
      changes.push_back("lowered " + node.describe());
  }
  lowering.restore_outputs();
  return changes;
}

}  // namespace tilecheck
