// What passes are written with.
#pragma once

#include "graph/graph.h"
#include "graph/op_def.h"
#include "graph/pattern.h"

namespace tilecheck {

// One line for each rewrite that a pass made. A pass that changes the graph must give at least one.
using Changes = std::vector<std::string>;

// Visits the nodes in order. A visit may remove its node and earlier ones, and add nodes before it.
void for_each_node(Graph& graph, const std::function<void(Node&)>& visit);

// Puts `replacement` in the place of a node's first result, and removes what is then unused. The ops removed are
// added to the sources of the op that makes the replacement.
void replace_node(Graph& graph, Node& node, Value& replacement);

// Removes a node whose result is the same as an existing value.
void bypass_node(Graph& graph, Node& node, Value& same);

// Lets the op that makes `input` stand for its only user too, whose work it has taken over.
void absorb_user(Graph& graph, Value& input, Node& user);

// False if the graph has no op of some type that the pattern needs.
bool may_match(const Graph& graph, const Pattern& pattern);

// Calls `rewrite` for each match. It gives the replacement, or null to leave the match alone.
Changes rewrite_each(Graph& graph, const Pattern& pattern, const std::function<Value*(const Match&)>& rewrite);

}  // namespace tilecheck
