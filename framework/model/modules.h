// Quantisers and optimisers add ops that say nothing of where in the user's model they belong.
#pragma once

#include "graph/graph.h"

namespace tilecheck {

// Gives each such op the module of its weights, or else that of what it serves. An op between two modules gets the
// innermost one that holds both.
void find_missing_modules(Graph& graph);

}  // namespace tilecheck
