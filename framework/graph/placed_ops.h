// Every op that a report lists for a graph: its nodes, the nodes of their bodies, and the ops that were written out
// as several.
#pragma once

#include "graph/graph.h"
#include "graph/op_def.h"

namespace tilecheck {

struct PlacedOp {
  const NodeInfo* info;
  const Node* node;  // Null for an op that was written out, whose parts are its children.
  bool in_body;
  std::optional<std::size_t> parent;
  std::string_view branch;
  std::optional<std::int64_t> repeats;  // How often the loops round it run it, if that does not depend on data.
};

// In the order in which they run, each parent before its children.
std::vector<PlacedOp> placed_ops(const Graph& graph);

// Unique among them all. A node of the outermost graph keeps its own.
std::vector<std::string> placed_names(const std::vector<PlacedOp>& ops);

// The work of each in one inference, which includes that of its children.
std::vector<OpCost> placed_costs(const std::vector<PlacedOp>& ops);

}  // namespace tilecheck
