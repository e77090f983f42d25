#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// What Pad adds before and after each dimension. A negative amount crops.
struct PadAmounts {
  Shape before, after;
};
PadAmounts pad_amounts(const Node& pad);

// The dimensions that Shape gives.
Shape shape_slice(const Node& shape);

}  // namespace tilecheck
