#include "model/modules.h"

#include <algorithm>
#include <ranges>

#include "core/text.h"
#include "graph/op_def.h"
#include "graph/value_map.h"

namespace tilecheck {
namespace {

using Module = std::optional<std::string>;  // Absent while nothing is known. Empty for the model itself.

// An exporter's own op has a source line or a path for a name, even at the top of the model.
bool says_where_it_is(const NodeInfo& op) {
  return !op.module.empty() || !op.location.empty() || op.name.starts_with('/');
}

bool quantises(const Node& node) { return node.type == "QuantizeLinear" || node.type == "DynamicQuantizeLinear"; }
bool only_converts(const Node& node) { return quantises(node) || is(node, kDequantises) || is(node, kCasts); }

Module holding_both(const Module& first, const Module& second) {
  if (!first || !second) return first ? first : second;
  std::vector<std::string_view> steps = split(*first, '.');
  const std::vector<std::string_view> others = split(*second, '.');
  steps.erase(std::ranges::mismatch(steps, others).in1, steps.end());
  return join(steps, ".");
}

// "encoder.fc1" of "encoder.fc1.weight" and of "encoder.fc1.bias_quantized".
Module module_of_weights(const Node& node) {
  for (const Value* input : node.inputs) {
    if (input != nullptr && input->producer != nullptr && is(*input->producer, kDequantises))
      input = input->producer->inputs[0];
    const std::size_t dot = input != nullptr && input->is_weight() ? input->name.rfind('.') : std::string::npos;
    if (dot == std::string::npos) continue;
    const std::string_view last = split(std::string_view(input->name).substr(dot + 1), '_').front();
    if (last == "weight" || last == "bias") return input->name.substr(0, dot);
  }
  return std::nullopt;
}

// The parts of an op that was written out are in its module.
void put_in_module(Node& node, const std::string& module) {
  node.module = module;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the importer made it, and has not yet shared it.
  if (node.whole && node.whole->module.empty()) const_cast<NodeInfo&>(*node.whole).module = module;
}

// For each value, the innermost module that holds all the nearest placed ops that read it.
ValueMap<Module> modules_that_read(const Graph& graph) {
  ValueMap<Module> readers;
  for (const Node& node : std::views::reverse(graph.nodes())) {
    Module own = says_where_it_is(node) ? Module(node.module) : std::nullopt;
    if (!own)
      for (const Value* output : node.outputs) own = holding_both(own, readers[output]);
    for (const Value* input : node.inputs)
      if (input != nullptr) readers[input] = holding_both(readers[input], own);
  }
  return readers;
}

// A product's own quantiser follows it. Any other conversion is there for the ops that read its result.
Module module_served(const Node& node, const Module& before, const Module& after) {
  if (!only_converts(node)) return before && after ? holding_both(before, after) : std::nullopt;
  const Node* producer = node.inputs[0]->producer;
  const bool ends_product = quantises(node) && producer != nullptr && is(*producer, kMultiplies) && before;
  return ends_product || after.value_or("").empty() ? before : after;
}

}  // namespace

void find_missing_modules(Graph& graph) {
  bool knows_any = false, lacks_any = false;
  for (Node& node : graph.nodes()) {
    if (!says_where_it_is(node) && !only_converts(node))
      if (const Module module = module_of_weights(node)) put_in_module(node, *module);
    knows_any = knows_any || !node.module.empty();
    lacks_any = lacks_any || !says_where_it_is(node);
  }
  if (!knows_any || !lacks_any) return;

  ValueMap<Module> readers = modules_that_read(graph), makers;
  for (Node& node : graph.nodes()) {
    const bool is_placed = says_where_it_is(node);
    Module before, after;
    for (const Value* input : node.inputs)
      if (input != nullptr) before = holding_both(before, makers[input]);
    for (const Value* output : node.outputs) {
      after = holding_both(after, readers[output]);
      makers[output] = is_placed ? Module(node.module) : before;
    }
    if (!is_placed && !node.inputs.empty()) put_in_module(node, module_served(node, before, after).value_or(""));
  }
}

}  // namespace tilecheck
