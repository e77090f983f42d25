// A case is one op on some operands. It must give what ONNX Runtime gives or, where that lacks the op, what was worked
// out for it.
#pragma once

#include <tilecheck/verify.h>

#include "support/models.h"

namespace tilecheck::suite {

// Omitted, a float input, an input, or a constant.
using Operand = std::variant<std::monostate, Shape, TensorType, Tensor>;
inline constexpr std::monostate kOmitted;
inline const Shape kImage{2, 6, 9, 11};
// For quantised results, which may round the other way.
inline constexpr Tolerance kOneStep{.relative = 0, .absolute = 1};

struct Case {
  int opset;
  std::string type;
  std::vector<Operand> operands;
  Attributes attributes{};
  int outputs = 1;
  std::vector<Tensor> worked_out{};
  std::optional<Tolerance> tolerance{};  // With one, the results are compared as floats.
  bool gives_sum = false;                // A Skip norm's fourth output. ONNX Runtime does not fill the two before it.
};
using Cases = std::vector<Case>;

Cases standard_cases();
Cases onnxruntime_cases();

inline Tensor weights(Shape shape, DataType dtype = DataType::kFloat32) {
  return Tensor::random({dtype, std::move(shape)}, 7);
}
inline Tensor row(const std::vector<double>& values, DataType dtype = DataType::kFloat32) {
  return {{dtype, {std::ssize(values)}}, values};
}
// Integers from the whole range of a type of at most 8 bits.
Tensor codes(Shape shape, DataType dtype);
Cases joined(const std::vector<Cases>& lists);

}  // namespace tilecheck::suite
