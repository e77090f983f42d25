#include "passes/rewrite.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck {
namespace {

bool may_match_term(const Graph& graph, const Pattern::Term& term) {
  const auto may_be_meant = [&](const OpDef& def) {
    return std::ranges::any_of(term.types, [&](const std::string& type) { return type.ends_with(def.name); });
  };
  return (term.types.empty() || graph.may_hold(may_be_meant)) &&
         std::ranges::all_of(term.inputs, [&](const Pattern::Term& input) { return may_match_term(graph, input); });
}

}  // namespace

bool may_match(const Graph& graph, const Pattern& pattern) { return may_match_term(graph, pattern.root()); }

void for_each_node(Graph& graph, const std::function<void(Node&)>& visit) {
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    Node& node = *next++;
    graph.look_ahead(node);
    if (node.understood()) visit(node);
  }
}

void replace_node(Graph& graph, Node& node, Value& replacement) {
  Value& old = *node.outputs[0];
  graph.supersede(old, replacement);
  Sources sources = graph.remove_if_unused(old);
  if (Node* producer = replacement.producer) producer->sources.splice(producer->sources.end(), sources);
}

void bypass_node(Graph& graph, Node& node, Value& same) {
  Value& old = *node.outputs[0];
  graph.replace_uses(old, same);
  graph.remove_if_unused(old);
}

void absorb_user(Graph& graph, Value& input, Node& user) {
  input.constant = user.outputs[0]->constant;
  input.at_bound = user.outputs[0]->at_bound;
  replace_node(graph, user, input);
}

Changes rewrite_each(Graph& graph, const Pattern& pattern, const std::function<Value*(const Match&)>& rewrite) {
  if (!may_match(graph, pattern)) return {};
  Changes changes;
  for_each_node(graph, [&](Node& root) {
    const auto found = root.activation ? std::nullopt : match(pattern, root);
    Value* replacement = found ? rewrite(*found) : nullptr;
    if (replacement == nullptr || replacement == root.outputs[0]) return;
    if (replacement->type != root.output())
      root.fail(str_cat("a rewrite replaces its ", root.output(), " with ", replacement->type),
                "give a tensor of the same type");
    const bool is_new = replacement->producer != nullptr && replacement->is_unused();
    changes.push_back(str_cat("replaced ", root.describe(), " with ",
                              is_new ? replacement->producer->type : quote(replacement->name)));
    if (is_new) {
      replace_node(graph, root, *replacement);
    } else {
      bypass_node(graph, root, *replacement);
    }
  });
  return changes;
}

}  // namespace tilecheck
