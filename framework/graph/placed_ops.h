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

// In the order in which they run, each parent before its children. `visit` sees each as it is found, while its node is
// in the cache: in a large graph, that is much cheaper than another walk.
using PlacedOpVisitor = std::function<void(const PlacedOp&)>;
std::vector<PlacedOp> placed_ops(const Graph& graph, const PlacedOpVisitor& visit = {});

// Gives names that are unique among them all. A node of the outermost graph keeps its own.
class OpNamer {
 public:
  explicit OpNamer(const std::vector<PlacedOp>& ops);
  std::string name(const PlacedOp& op);  // Once for each, in order.

 private:
  NameSet taken_;
};

// What an op does in one inference, with its children.
struct OpWork {
  OpCost cost{};
  bool at_most = false;        // It works on bounded tensors, so its figures are upper bounds.
  bool may_have_macs = false;  // An op that cannot multiply matrices has none, whatever its shapes are.
};

struct WeighedOps {
  std::vector<PlacedOp> ops;
  std::vector<OpWork> work;  // Of each.
};
WeighedOps weighed_ops(const Graph& graph, const PlacedOpVisitor& visit = {});

}  // namespace tilecheck
