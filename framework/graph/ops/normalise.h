#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// The dimensions, from `begin` up to `end`, over which one softmax runs. Before opset 13 that is all from the axis on.
struct DimRange {
  int begin = 0, end = 0;
};
DimRange softmax_dims(const Node& node);

}  // namespace tilecheck
