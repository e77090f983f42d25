// The bounds that the user gives to sizes that depend on data.
#include "core/text.h"
#include "graph/bounds.h"
#include "model/emitter.h"
#include "model/growth.h"
#include "model/onnx_importer.h"

namespace tilecheck {

void Importer::bound_sizes(Node& node) {
  for (const Value* output : node.outputs) {
    const auto bound = options_.bounds.find(output->name);
    if (bound == options_.bounds.end() || node.def->control || !node.def->sized_by_data) continue;
    node.attributes[kBoundAttribute] = bound->second;
    if (!is_sized_by_data(node)) {
      node.attributes.erase(kBoundAttribute);
      return;
    }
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
  if (const auto growth = find_growing_tensor(result_.graph)) {
    result_.unbounded = str_cat(growth->what, "; ", growth->fix);
    findings_.warn(result_.unbounded);
  }
}

}  // namespace tilecheck
