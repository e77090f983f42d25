#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// Which dimensions of its input a Reduce op, ArgMax, ArgMin or a global pool reduces.
std::vector<bool> reduced_dims(const Node& node);

}  // namespace tilecheck
