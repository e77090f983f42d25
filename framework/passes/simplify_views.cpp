#include <algorithm>

#include "graph/bounds.h"
#include "model/emitter.h"
#include "passes/passes.h"

namespace tilecheck {
namespace {

// A transpose that moves only dimensions of size 1 leaves the elements where they are.
bool keeps_order(const Node& node) {
  if (!node.def->permutation) return is(node, kKeepsOrder);
  std::vector<int> moved = node.def->permutation(node);
  std::erase_if(moved, [&](int dim) { return node.shape(0)[dim] == 1; });
  return std::ranges::is_sorted(moved);
}

bool changes_nothing(const Node& node) {
  if (!node.has_input(0) || node.input(0) != node.output()) return false;
  return keeps_order(node) || (node.def->is_copy && node.def->is_copy(node));
}

// Two shapes that are equal at their bounds may differ at a run.
bool has_fixed_sizes(const Node& node) {
  return !has_bounded_work(node) && !is_sized_at_run(node) && !bounds_its_values(node);
}

bool has_one_result(const Node& node) {
  return std::ranges::all_of(std::span(node.outputs).subspan(1), &Value::is_unused);
}

// One view that does what this one and the one before it do, or null.
Value* merge_with_producer(Graph& graph, const Node& node) {
  const Node* before = node.has_input(0) ? node.inputs[0]->producer : nullptr;
  if (before == nullptr || !before->understood() || before->outputs[0] != node.inputs[0] || !has_fixed_sizes(*before))
    return nullptr;
  Emitter emit(graph, node);
  if (node.def->permutation && before->def->permutation) {
    const std::vector<int> first = before->def->permutation(*before);
    Shape perm;
    for (const int dim : node.def->permutation(node)) perm.push_back(first[dim]);
    return std::ranges::is_sorted(perm) ? before->inputs[0]
                                        : emit.op("Transpose", {before->inputs[0]}, {{"perm", perm}});
  }
  const bool merges = keeps_order(node) && keeps_order(*before) && node.output().elements() > 0 &&
                      graph.opset >= require_op_def("Reshape").since;
  return merges ? emit.reshape(before->inputs[0], node.output().shape) : nullptr;
}

}  // namespace

Changes simplify_views(Graph& graph) {
  if (!graph.may_hold([](const OpDef& def) { return def.permutation || def.is(kKeepsOrder) || def.is_copy; }))
    return {};
  Changes changes;
  for_each_node(graph, [&](Node& node) {
    if (!has_one_result(node) || !(has_fixed_sizes(node) || is(node, kCasts))) return;
    if (node.exemptions.from_removal) return;
    const std::size_t nodes_before = graph.nodes().size();
    Value* same = changes_nothing(node) ? node.inputs[0] : merge_with_producer(graph, node);
    if (same == nullptr) return;
    if (graph.nodes().size() > nodes_before) {
      changes.push_back("merged " + node.describe() + " with the view before it");
      replace_node(graph, node, *same);
    } else {
      changes.push_back("removed " + node.describe());
      bypass_node(graph, node, *same);
    }
  });
  return changes;
}

}  // namespace tilecheck
