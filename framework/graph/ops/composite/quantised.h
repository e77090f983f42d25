#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// Integers, and what makes floats of them.
struct Quantised {
  Value *values, *scale;
  Value* zero_point = nullptr;
};

// Their matrix product, made in integers and then scaled. The right one may have a scale for each column.
Value* scaled_product(Composer& emit, const Quantised& left, const Quantised& right, Value* integer_bias = nullptr);

}  // namespace tilecheck
