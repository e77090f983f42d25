#pragma once

#include "graph/pattern.h"

namespace tilecheck::faults {

// Stands for an op of any type in an idiom.
inline constexpr const char* kAnyOp = "Any";

// Groups of ops that exporters write and optimisers look for. They are kinds of rewrite, and not known bugs.
const std::vector<Pattern>& common_idioms();

}  // namespace tilecheck::faults
