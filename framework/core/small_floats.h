// The floats of 8 and 4 bits, as ONNX defines them.
#pragma once

#include <tilecheck/tensor.h>

namespace tilecheck {

constexpr bool is_small_float(DataType type) { return type >= DataType::kFloat8E4M3FN; }

float decode_small_float(DataType type, unsigned code);
// Rounds to the nearest, ties to even. What is too large becomes an infinity if the type has one, or else NaN if it has
// that, or else its largest value.
unsigned encode_small_float(DataType type, double value);
float largest_small_float(DataType type);

}  // namespace tilecheck
