#pragma once

#include "graph/op_def.h"

namespace tilecheck {

struct SliceRange {
  std::int64_t start = 0, step = 1, count = 0;
};

std::vector<SliceRange> slice_ranges(const Node& slice);  // One for each dimension.
std::vector<int> transpose_permutation(const Node& transpose);

// A list of axes as flags by dimension. An axis may not occur twice.
std::vector<bool> axis_flags(const Node& node, const Shape& axes, std::size_t rank);

}  // namespace tilecheck
