// Small steps that make a case simpler. Most give one that is not valid, or that no longer fails.
#pragma once

#include <functional>
#include <optional>

#include "faults/case.h"

namespace tilecheck::faults {

// It is applied to the best case so far, which may have changed since it was listed. It gives nothing if it no longer
// applies, and so it can be repeated for as long as it succeeds.
using Edit = std::function<std::optional<Case>(const Case&)>;

// Fewer outputs, and fewer or plainer ops.
std::vector<Edit> structure_edits(const Case& source);
std::vector<Edit> shape_edits(const Case& source);
std::vector<Edit> value_edits(const Case& source);

// Every dimension of one size gets another, as do the numbers in shapes that say that size.
Case with_size_replaced(Case source, std::int64_t size, std::int64_t smaller);
// Of inputs and weights, largest first.
Shape sizes_in(const Case& source);

// What stands in for an op of which only the presence matters.
inline constexpr const char* kFillerOp = "Neg";

}  // namespace tilecheck::faults
