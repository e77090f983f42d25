#include "session/accuracy/parting.h"

#include <algorithm>
#include <cmath>

#include "graph/op_def.h"
#include "graph/value_map.h"
#include "kernels/interpreter.h"
#include "session/accuracy/nearness.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostSampled = 16384;

// A prime stride visits every channel. The last element says whether any is NaN or infinite, which a sample may miss.
std::vector<double> sample_of(const Tensor& tensor) {
  constexpr std::size_t kStride = 2654435761;
  const std::vector<double> all = tensor.values();
  std::vector<double> sample(std::min(all.size(), kMostSampled));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = all[i * kStride % all.size()];
  sample.push_back(std::ranges::any_of(all, [](double x) { return std::isnan(x) || x == INFINITY; }) ? NAN : 0);
  return sample;
}

using TensorWatcher = std::function<void(const Node&, const Value&, const Array&)>;

std::vector<Tensor> run_watched(const Graph& graph, const Tensors& inputs, const TensorWatcher& see) {
  const auto see_each = [&](const Node& node, const std::vector<Array>& results) {
    for (std::size_t i = 0; i < results.size(); ++i) see(node, *node.outputs[i], results[i]);
  };
  return Interpreter(graph, see_each).run_named(inputs);
}

bool is_quantiser(const Node* node) { return node != nullptr && node->type == "QuantizeLinear"; }

// A quantiser may leave a Relu to the clipping of the QuantizeLinear, so only what comes out of that is comparable.
bool is_only_quantised(const Value& value) {
  return !value.is_output() && std::ranges::all_of(value.users, [](const Use& use) { return is_quantiser(use.node); });
}

// The original's name for a value, or "" if it has none.
std::string name_in(const ReferenceTrace& reference, const Value& value) {
  if (reference.tensors.contains(value.name)) return value.name;
  const Node* op = value.producer;
  if (op == nullptr) return "";
  if (is(*op, kDequantises) && is_quantiser(op->inputs[0]->producer))
    return name_in(reference, *op->inputs[0]->producer->inputs[0]);
  const bool is_same_op = op->outputs[0] == &value && op->sources.size() == 1 && reference.results.contains(op->name);
  return is_same_op ? reference.results.at(op->name) : "";
}

// DequantizeLinear only shows what the op before it did, and a product's QuantizeLinear is a part of the product.
const Node* op_to_blame(const Node* node) {
  const Node* before = node->inputs.empty() || node->inputs[0] == nullptr ? nullptr : node->inputs[0]->producer;
  if (before == nullptr) return node;
  return is(*node, kDequantises) || (is_quantiser(node) && is(*before, kMultiplies)) ? op_to_blame(before) : node;
}

class Tracer {
 public:
  explicit Tracer(const ReferenceTrace& reference) : reference_(reference) {}

  void see(const Node& node, const Value& value, const Array& array) {
    double before = 0;
    for (const Value* input : node.inputs)
      if (input != nullptr && errors_.contains(input)) before = std::max(before, errors_.at(input));
    errors_[&value] = before;
    if (!is_floating(value.type.dtype) || is_only_quantised(value)) return;
    const std::string name = name_in(reference_, value);
    if (name.empty() || reference_.tensors.at(name).elements != array.elements()) return;
    const ReferenceTrace::Sample& expected = reference_.tensors.at(name);
    const double error = errors_[&value] =
        relative_error(sample_of(array.to_tensor(value.type.dtype)), expected.values);
    if (error <= before) return;
    const Node& op = *op_to_blame(&node);
    const NodeInfo& named = op.whole ? *op.whole : op;
    // A quantiser's new op has at best the module around that of the op which it replaced.
    const bool original_knows_more = expected.module.starts_with(op.module) && !is_quantiser(&op);
    jumps_.push_back({&node,
                      error - before,
                      {name, named.name, named.type, original_knows_more ? expected.module : op.module,
                       error < kUnmatchedError ? std::optional(error) : std::nullopt, before}});
  }

  TracedOutput conclude(const Graph& graph, const Value& output) const {
    std::vector<bool> leads_to_it(graph.value_ids());
    for (std::vector<const Value*> pending{&output}; !pending.empty();) {
      const Value* value = pending.back();
      pending.pop_back();
      if (value == nullptr || value->producer == nullptr || leads_to_it[value->producer->outputs[0]->id]) continue;
      leads_to_it[value->producer->outputs[0]->id] = true;
      pending.insert(pending.end(), value->producer->inputs.begin(), value->producer->inputs.end());
    }
    const auto size_of = [&](const Jump& jump) { return leads_to_it[jump.node->outputs[0]->id] ? jump.size : 0; };
    double largest = 0;
    for (const Jump& jump : jumps_) largest = std::max(largest, size_of(jump));
    TracedOutput traced{errors_.contains(&output) ? errors_.at(&output) : 0};
    if (largest > 0)
      traced.parting =
          std::ranges::find_if(jumps_, [&](const Jump& jump) { return 2 * size_of(jump) >= largest; })->parting;
    return traced;
  }

 private:
  struct Jump {
    const Node* node;
    double size;
    Parting parting;
  };

  const ReferenceTrace& reference_;
  ValueMap<double> errors_;  // Of a value that cannot be compared, the largest in what it is made from.
  std::vector<Jump> jumps_;
};

}  // namespace

ReferenceTrace trace_reference(const Graph& graph, const Tensors& inputs) {
  ReferenceTrace trace;
  const std::vector<Tensor> outputs =
      run_watched(graph, inputs, [&](const Node& node, const Value& value, const Array& array) {
        if (!is_floating(value.type.dtype)) return;
        trace.tensors[value.name] = {sample_of(array.to_tensor(value.type.dtype)), array.elements(), node.module};
        if (node.outputs[0] == &value) trace.results[node.name] = value.name;
      });
  for (std::size_t i = 0; i < outputs.size(); ++i) trace.outputs[graph.outputs()[i].name] = outputs[i];
  return trace;
}

std::map<std::string, TracedOutput> trace_against(const ReferenceTrace& reference, const Graph& graph,
                                                  const Tensors& inputs) {
  Tracer tracer(reference);
  run_watched(graph, inputs,
              [&](const Node& node, const Value& value, const Array& array) { tracer.see(node, value, array); });
  std::map<std::string, TracedOutput> outputs;
  for (const auto& [name, value] : graph.outputs()) outputs[name] = tracer.conclude(graph, *value);
  return outputs;
}

}  // namespace tilecheck
