// The steps that quantised ops share. Each parameter is already shaped to broadcast.
#pragma once

#include "kernels/kernel.h"

namespace tilecheck {

// Whether a value is the same at every run. A quantised weight is no constant to the compiler, which keeps it small,
// but the host need only widen and pack it once.
bool is_fixed(const Value& value);

// Which of a node's inputs make up one operand. The zero point may be omitted.
struct QuantisedInput {
  std::size_t values, zero_point;
};
bool is_stored(const Node& node, const QuantisedInput& operand);

// What holds the operands less their zero points: int16 if all are bytes, and otherwise int64.
DataType difference_type(const Node& node, std::initializer_list<QuantisedInput> operands);
// A list of zero points runs along `dim`.
Array without_zero_point(Call& call, const QuantisedInput& operand, int dim, DataType type);

// The result of QLinearConv or QLinearMatMul, from its integer sums. The weights' scales broadcast to those.
Array requantised(Call& call, const Array& sums, const Array& weight_scales);

// What DynamicQuantizeLinear gives: uint8 values, their scale and their zero point.
struct DynamicallyQuantised {
  Array values, scale, zero_point;
};
DynamicallyQuantised quantised_dynamically(const Array& floats);

}  // namespace tilecheck
