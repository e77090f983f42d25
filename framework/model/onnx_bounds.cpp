// The bounds that the user gives to sizes that depend on data.
#include <algorithm>

#include "core/text.h"
#include "graph/bounds.h"
#include "model/emitter.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

bool takes_bound(const Node& node) {
  return node.understood() && !node.def->control && (is_sized_by_data(node) || bounds_its_values(node));
}

// The graph as it is when every size that the data decide is 1. A tensor that cannot then be made has no type.
Graph with_least_sizes(const Graph& graph) {
  Graph least = graph.clone();
  for (Node& node : least.nodes()) {
    const bool was_bounded = takes_bound(node);
    if (was_bounded) node.attributes[kBoundAttribute] = 1;
    const auto varies = [](const Value* value) { return value->is_bounded || value->at_bound; };
    if (std::ranges::none_of(node.outputs, varies)) continue;
    bool made = node.understood() && !node.def->control;
    try {
      if (made) infer_outputs(node);
    } catch (const InputError&) {
      made = false;
    }
    for (Value* output : node.outputs) output->typed = made;
  }
  return least;
}

// Planning for the bounds assumes that tensors are largest there. One that pads a result to a fixed size is not.
std::optional<std::string> tensor_that_grows(const Graph& graph) {
  const Graph least = with_least_sizes(graph);
  auto twin = least.nodes().begin();
  for (const Node& node : graph.nodes()) {
    const Value &planned = *node.outputs[0], &probed = *twin++->outputs[0];
    if (planned.is_bounded && probed.typed && probed.type.elements() > planned.type.elements())
      return str_cat("the tensor ", quote(planned.name),
                     " grows as the sizes that depend on data shrink: it is counted as ", planned.type, ", but can be ",
                     probed.type);
  }
  return std::nullopt;
}

}  // namespace

void Importer::bound_sizes(Node& node) {
  for (const Value* output : node.outputs) {
    const auto bound = options_.bounds.find(output->name);
    if (bound == options_.bounds.end() || node.def->control || !is_sized_by_data(node)) continue;
    node.attributes[kBoundAttribute] = bound->second;
    bounds_used_.insert(output->name);
  }
}

// Gives what later ops are to read in the value's place.
Value* Importer::bound_values(Value* value, Scope& scope) {
  const auto bound = options_.bounds.find(value->name);
  const bool is_one_number = value->typed && !value->constant && !value->is_bounded && value->type.elements() == 1;
  if (bound == options_.bounds.end() || !is_one_number) return value;
  bounds_used_.insert(value->name);
  const NodeInfo origin{.name = value->name, .module = value->producer != nullptr ? value->producer->module : ""};
  return Emitter(scope.graph, origin).op("Identity", {value}, {{kBoundAttribute, bound->second}});
}

void Importer::check_bounds() {
  if (findings_.problem_count() > 0) return;  // The tensors that the bounds name may never have been reached.
  std::vector<std::string> candidates;
  for (const Node& node : result_.graph.nodes())
    if (takes_bound(node)) candidates.push_back((bounds_its_values(node) ? node.inputs : node.outputs)[0]->name);
  for (const auto& [name, most] : options_.bounds)
    if (!bounds_used_.contains(name))
      findings_.add({.what = str_cat("no size starts to depend on data at ", quote(name), ", so it takes no bound"),
                     .fix = candidates.empty() ? "drop it: every shape is static" : suggest(name, candidates)});
  if (candidates.empty()) return;
  if (const auto warning = tensor_that_grows(result_.graph)) findings_.warn(*warning);
}

}  // namespace tilecheck
