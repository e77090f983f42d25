#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "model/emitter.h"
#include "passes/passes.h"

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

// Ops that float16 cannot do: the sum of squares under a root, which overflows from 256 on, and the angles of sines
// and cosines, which lose whole radians from position 2,048 on.
std::unordered_set<const Node*> delicate_nodes(Graph& graph) {
  static const std::array kNorms{Pattern("Sqrt(Add|Max|Clip(ReduceMean|ReduceSum(Pow|Mul, ...), ...))"),
                                 Pattern("Sqrt(ReduceMean|ReduceSum(Pow|Mul, ...))")};
  static const Pattern kWave("Sin|Cos");
  std::unordered_set<const Node*> delicate;
  std::vector<const Node*> pending;
  for (Node& node : graph.nodes())
    if (match(kWave, node)) pending.push_back(&node);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    // An outer product of positions and frequencies is part of an angle; a real layer is where the search ends.
    if (node == nullptr || !node->understood() || cost_of(*node).macs > node->output().elements() ||
        !delicate.insert(node).second)
      continue;
    for (const Value* input : node->inputs)
      if (input != nullptr && is_floating(input->type.dtype)) pending.push_back(input->producer);
  }
  for (Node& node : graph.nodes())
    for (const Pattern& norm : kNorms)
      if (const auto found = match(norm, node)) delicate.insert(found->nodes.begin(), found->nodes.end());
  return delicate;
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
      const bool narrows = lower && stored_.at(node.inputs[i]) == DataType::kFloat32 &&
                           std::ranges::count(node.def->static_inputs, i) == 0;
      lowered = lowered || narrows;
      graph_.set_input(
          node, i, &in_type(*node.inputs[i], narrows ? DataType::kFloat16 : stored_.at(node.inputs[i]), node, &node));
    }
    if (lower && node.type == "Cast" && node.output().dtype == DataType::kFloat32)
      node.attributes["to"] = onnx_code(DataType::kFloat16);
    if (lower) infer_outputs(node);
    return lowered;
  }

  void restore_outputs() {
    for (std::size_t i = 0; i < graph_.outputs().size(); ++i) {
      Value& value = *graph_.outputs()[i].value;
      if (value.producer != nullptr) graph_.set_output(i, in_type(value, stored_.at(&value), *value.producer, nullptr));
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
    NodeInfo cast{.name = value.name, .module = origin.module};
    return *(twin = Emitter(graph_, cast, before).op("Cast", {&value}, {{"to", onnx_code(dtype)}}));
  }

  Graph& graph_;
  std::unordered_map<const Value*, DataType> stored_;
  std::unordered_map<const Value*, Value*> twins_;  // The same value in the other precision.
};

}  // namespace

Changes lower_precision(Graph& graph, const std::vector<std::string>& exempt_types) {
  Changes changes;
  Lowering lowering(graph);
  const auto delicate = delicate_nodes(graph);
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    Node& node = *next++;
    // Constants may decide shapes, which rounding must not change.
    const bool lower = node.understood() && !is(node, kKeepsPrecision) && !node.outputs[0]->constant &&
                       !delicate.contains(&node) && std::ranges::count(exempt_types, node.type) == 0;
    const DataType result = lower ? node.output().dtype : DataType::kBool;
    if (lowering.convert(node, lower) || (lower && node.output().dtype != result))
      changes.push_back("lowered " + node.describe());
  }
  lowering.restore_outputs();
  return changes;
}

}  // namespace tilecheck
