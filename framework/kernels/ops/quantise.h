// The steps that quantised ops share. Each parameter is already shaped to broadcast.
#pragma once

#include "kernels/kernel.h"

namespace tilecheck {

// Whether a value is the same at every run. A quantised weight is no constant to the compiler, which keeps it small,
// but the host need only widen and pack it once.
bool is_fixed(const Value& value);

// An input as int64, less its zero point if it has one. A list of zero points runs along `dim`.
Array without_zero_point(Call& call, std::size_t data, std::size_t zero_point, int dim);

// What DynamicQuantizeLinear gives: uint8 values, their scale and their zero point.
struct DynamicallyQuantised {
  Array values, scale, zero_point;
};
DynamicallyQuantised quantised_dynamically(const Array& floats);

// Rounds to the nearest, ties to even, adds the zero point and saturates to the type.
Array quantised(const Array& scaled, const Array& zero_point, DataType type);

}  // namespace tilecheck
