// How near an output is to what it should be.
#pragma once

#include <tilecheck/report_data.h>

#include <span>

namespace tilecheck {

// Stands for an error that is no number. A relative error is otherwise at most 2.
inline constexpr double kUnmatchedError = 4;

// The length of the difference over that of the longer. What both sides mask out, or have the same NaN or infinity
// for, does not count.
double relative_error(std::span<const double> actual, std::span<const double> expected);

// One for each of the outputs, and for each expected one that they lack. `expected` may be null.
std::vector<OutputRecord> record_outputs(const Tensors& outputs, const Tensors* expected);

}  // namespace tilecheck
