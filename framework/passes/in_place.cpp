#include <algorithm>

#include "core/text.h"
#include "graph/value_map.h"
#include "passes/passes.h"

namespace tilecheck {
namespace {

// A view shares its memory with other values, whose lives are not tracked here.
bool owns_its_memory(const Value& value) {
  const auto is_view = [](const Node* node) { return node != nullptr && (is(*node, kView) || !node->understood()); };
  return !value.is_weight() && !value.is_output() && !is_view(value.producer) &&
         std::ranges::none_of(value.users, is_view, &Use::node);
}

}  // namespace

Changes reuse_in_place(Graph& graph) {
  Changes changes;
  ValueMap<std::size_t> uses_so_far;
  for (Node& node : graph.nodes()) {
    graph.look_ahead(node);
    for (const Value* input : node.inputs)
      if (input != nullptr) ++uses_so_far[input];
    if (!is(node, kElementwise) || !node.understood() || node.exemptions.from_in_place) continue;
    for (std::size_t i = 0; i < node.inputs.size() && node.in_place < 0; ++i) {
      const Value* input = node.inputs[i];
      if (!reads_input(node, i) || input->type != node.output() || uses_so_far[input] != input->users.size() ||
          !owns_its_memory(*input))
        continue;
      node.in_place = static_cast<int>(i);
      changes.push_back(str_cat(node.describe(), " writes over ", quote(input->name)));
    }
  }
  return changes;
}

}  // namespace tilecheck
