// Sizes that depend on data. Such a size has a bound, from the op that decides it or from the user. Shapes are inferred
// as if every one were at its bound, and figures are planned for that. At a run, the shape rules are asked again with
// the true sizes.
#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// A node's attribute for the user's bound. On an op that can be sized by data it bounds the sizes that the data decide.
// On an Identity it bounds the values, which then go on to decide sizes.
inline constexpr const char* kBoundAttribute = "__bound";

bool is_sized_by_data(const Node& node);
bool bounds_its_values(const Node& node);
bool takes_bound(const Node& node);  // One of those two.
// Whether its shape rule must be asked again at each run.
bool is_sized_at_run(const Node& node);
// Whether any of its tensors is bounded, so that its figures are upper bounds.
bool has_bounded_work(const Node& node);
bool gives_bounded_results(const Node& node);

// Parts of shape rules.
bool is_known(const Node& node, std::size_t input);  // Omitted, constant, or worked out from bounded sizes.
bool has_unknown_statics(const Node& node);
std::int64_t within_bound(const Node& node, std::int64_t most);

// A tensor whose bound this one's size comes from, if its graph has one.
const Value* source_of_bound(const Value& bounded);
// The tensor that makes a shape unknown: the one unknown number behind a list, where there is just one.
const Value& deciding_data(const Value& unknown);

}  // namespace tilecheck
