// A read-only check of a graph, run after every pass.
#pragma once

#include "graph/graph.h"

namespace tilecheck {

// The first thing that is wrong, or nothing: a value used before it is made, a stale list of uses, a type that the
// shape rule would not give, or memory reused in place while it is still needed.
std::optional<std::string> graph_fault(const Graph& graph);

}  // namespace tilecheck
