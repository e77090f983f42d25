#pragma once

#include <array>

#include "graph/op_def.h"

namespace tilecheck {

// How often a Loop's body runs, if that does not depend on data.
std::optional<std::int64_t> trip_count(const Node& loop);
// How many of a Loop's inputs, after the count and the condition, are carried from trip to trip.
std::size_t carried_count(const Node& loop);

// An If lacks a branch that cannot work on the shapes that the model was given. Its attribute "fault" then says why.
inline constexpr std::array kBranchNames{"then_branch", "else_branch"};

// The sum over a graph's ops. It is unknown if any op's cost is.
OpCost cost_of(const Graph& graph);

}  // namespace tilecheck
