// Seeded inputs that exercise a model: integers vary widely, unless the model uses them as indices or as a mask.
#pragma once

#include "graph/graph.h"

namespace tilecheck {

// For each input of the graph, by name: the number that its integers must be below, or nothing if any value will do.
using IntegerLimits = std::map<std::string, std::optional<std::int64_t>>;
IntegerLimits integer_limits(const Graph& graph);

// Floats are in [-1, 1). An integer input of which nothing is known is 0 or 1. One that may take any value spans
// its type if that has 8 or 16 bits, and is otherwise from 0 to 255.
Tensor test_input(const std::string& name, const TensorType& type, const IntegerLimits& limits);

}  // namespace tilecheck
