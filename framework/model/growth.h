// Planning for the bounds assumes that every tensor is largest there. One that holds what was not chosen, or pads a
// result to a fixed size, is not. This asks the shape rules again at smaller sizes, to find such a tensor.
#pragma once

#include <tilecheck/error.h>

#include "graph/graph.h"

namespace tilecheck {

// The first tensor found to outgrow its plan, with the bound that would cover it. It tries as many sizes as a fixed
// amount of work allows, so finding none is no proof.
std::optional<Problem> find_growing_tensor(const Graph& graph);

}  // namespace tilecheck
