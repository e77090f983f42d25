#include "graph/verify_graph.h"

#include <algorithm>

#include "core/text.h"
#include "graph/op_def.h"
#include "graph/value_map.h"

namespace tilecheck {
namespace {

std::optional<std::string> type_fault(const Node& node) {
  try {
    const Types types = infer_types(node);
    for (std::size_t i = 0; i < types.size(); ++i)
      if (types[i] != node.output(i))
        return str_cat(node.describe(), " gives ", types[i], ", but its output is ", node.output(i));
  } catch (const InputError& error) {
    return error.what();
  }
  if (node.activation && !is(node, kTakesActivation)) return node.describe() + " cannot apply an activation";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> graph_fault(const Graph& graph) {
  ValueMap<std::size_t> uses;    // Of each value that exists so far.
  std::size_t uses_to_come = 0;  // By what those values say.
  const auto add = [&](const Value* value) {
    uses[value] = 0;
    uses_to_come += value->users.size();
  };
  const auto out_of_date = [](const Value& value) { return "the uses of " + quote(value.name) + " are out of date"; };
  std::ranges::for_each(graph.inputs(), add);
  for (const Node& node : graph.nodes()) {
    graph.look_ahead(node);
    for (const Value* input : node.inputs) {
      if (input == nullptr) continue;
      if (!uses.contains(input) && !input->is_weight())
        return str_cat(node.describe(), " reads ", quote(input->name), " before it is made");
      if (!uses.contains(input)) add(input);
      if (++uses[input] > input->users.size()) return out_of_date(*input);
      --uses_to_come;
    }
    if (node.in_place >= 0) {
      const Value* reused = node.has_input(node.in_place) ? node.inputs[node.in_place] : nullptr;
      if (reused == nullptr || reused->is_weight() || reused->is_output() || uses[reused] != reused->users.size() ||
          reused->type != node.output())
        return node.describe() + " overwrites an input that it may not";
    }
    if (node.understood())
      if (auto fault = type_fault(node)) return fault;
    for (const Value* output : node.outputs) {
      if (output->producer != &node) return quote(output->name) + " does not know its producer";
      add(output);
    }
  }
  if (uses_to_come > 0)
    for (const Value* value : graph.values())
      if (uses.contains(value) && uses.at(value) != value->users.size()) return out_of_date(*value);
  for (const Output& output : graph.outputs())
    if (!uses.contains(output.value) && !output.value->is_weight())
      return "nothing makes the output " + quote(output.name);
  return std::nullopt;
}

}  // namespace tilecheck
