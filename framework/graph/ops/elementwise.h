#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// An input's shape as NumPy would broadcast it. Before opset 7, the second operand could align at any axis.
Shape operand_shape(const Node& node, std::size_t i);

}  // namespace tilecheck
