// Running one node: finding its kernel, its true sizes where those depend on data, and bringing its results to their
// types.
#pragma once

#include "graph/graph.h"
#include "kernels/kernel.h"

namespace tilecheck {

// What is kept of a node from one run to the next.
struct NodeState {
  Call::Memory memory{};
  std::shared_ptr<const DetachedNode> sized{};  // With the sizes of its last run, if they depend on data.
};

// `inputs` may leave out constants.
std::vector<Array> execute(const Node& node, std::vector<Array> inputs, NodeState& state);

}  // namespace tilecheck
