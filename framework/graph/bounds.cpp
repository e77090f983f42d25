#include "graph/bounds.h"

#include <algorithm>

namespace tilecheck {
namespace {

bool is_bounded(const Value* value) { return value != nullptr && value->is_bounded; }
bool is_unknown(const Value* value) { return value != nullptr && !value->constant && !value->at_bound; }

bool has_varying_statics(const Node& node) {
  return std::ranges::any_of(node.def->roles.statics,
                             [&](int i) { return node.has_input(i) && !node.inputs[i]->constant; });
}

}  // namespace

bool is_sized_by_data(const Node& node) { return node.def->sized_by_data && node.def->sized_by_data(node); }
bool bounds_its_values(const Node& node) { return !node.def->sized_by_data && node.has(kBoundAttribute); }

bool takes_bound(const Node& node) {
  return node.understood() && !node.def->control && (is_sized_by_data(node) || bounds_its_values(node));
}

bool is_sized_at_run(const Node& node) {
  return std::ranges::any_of(node.inputs, is_bounded) || has_varying_statics(node);
}

bool has_bounded_work(const Node& node) {
  return std::ranges::any_of(node.inputs, is_bounded) || std::ranges::any_of(node.outputs, is_bounded);
}

bool gives_bounded_results(const Node& node) {
  if (is_sized_by_data(node)) return true;
  if (node.def->control) return false;  // Its bodies decide.
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (is_bounded(node.inputs[i]) && !has_role(node, i, &InputRoles::unsized)) return true;
  return has_varying_statics(node);
}

bool is_known(const Node& node, std::size_t input) { return !node.has_input(input) || !is_unknown(node.inputs[input]); }

bool has_unknown_statics(const Node& node) {
  if (node.has(kBoundAttribute)) return has_varying_statics(node);  // The user's bound replaces what was worked out.
  return std::ranges::any_of(node.def->roles.statics, [&](int i) { return !is_known(node, i); });
}

std::int64_t within_bound(const Node& node, std::int64_t most) {
  return std::min(most, node.integer(kBoundAttribute, most));
}

const Value* source_of_bound(const Value& bounded) {
  const auto varies = [](const Value* value) { return is_bounded(value) || (value != nullptr && value->at_bound); };
  for (const Node* node = bounded.producer; node != nullptr;) {
    if (takes_bound(*node)) return (bounds_its_values(*node) ? node->inputs : node->outputs)[0];
    const auto next = std::ranges::find_if(node->inputs, varies);
    node = next == node->inputs.end() ? nullptr : (*next)->producer;
  }
  return nullptr;
}

const Value& deciding_data(const Value& unknown) {
  const Value* value = &unknown;
  while (value->type.elements() > 1 && value->producer != nullptr &&
         std::ranges::count_if(value->producer->inputs, is_unknown) == 1)
    value = *std::ranges::find_if(value->producer->inputs, is_unknown);
  return value->type.elements() == 1 ? *value : unknown;
}

}  // namespace tilecheck
