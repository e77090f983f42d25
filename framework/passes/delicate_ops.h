// The ops that float16 cannot do, which lowering a graph's precision must leave alone.
#pragma once

#include <unordered_set>

#include "graph/graph.h"

namespace tilecheck {

// Sums of squares, which overflow from 256 on, and the angles of sines and cosines, which lose whole radians from
// position 2,048 on.
std::unordered_set<const Node*> delicate_ops(Graph& graph);

}  // namespace tilecheck
