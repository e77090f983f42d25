// The values that are known before a model runs.
#pragma once

#include "graph/node.h"

namespace tilecheck {

// Gives a node's outputs their constants, to be computed when asked for, if they do not depend on the model's inputs.
// If they depend on those only through bounded sizes, it gives them their values at the bounds.
void derive_known_values(Node& node);

// Runs a node whose inputs are all constants.
std::vector<Tensor> evaluate_now(const Node& node);

}  // namespace tilecheck
