// Tensors for generated models.
#include <cmath>

#include "core/elements.h"
#include "faults/generator/guesses.h"
#include "kernels/array.h"

namespace tilecheck::faults {

TensorType random_type(Dice& dice) {
  using enum DataType;
  const DataType dtype = dice.percent(68) ? kFloat32
                                          : dice.one_of({kFloat64, kFloat64, kFloat64, kFloat16, kFloat16, kInt32,
                                                         kInt32, kInt64, kInt64, kInt8, kUInt8, kBool});
  Shape shape(dice.one_of({0, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4, 5}));
  for (std::int64_t& size : shape) size = dice.one_of({1, 2, 2, 3, 3, 4, 4, 5, 6});
  if (shape.size() > 3) shape[0] = dice.one_of({1, 1, 2});
  // A wrong permutation shows only where it leaves the shape as it should be.
  if (!shape.empty() && dice.percent(15)) shape.assign(shape.size(), dice.one_of({2, 3}));
  // Vectorised kernels and blocked layouts start at such sizes.
  if (shape.size() > 1 && shape.size() < 5 && dice.percent(15)) shape[1] = dice.one_of({8, 16, 17, 32});
  return {dtype, shape};
}

Tensor random_values(const TensorType& type, Dice& dice) {
  enum class Style : std::uint8_t { kMixed, kPositive, kNegative, kWhole, kEdges, kUniform };
  using enum Style;
  const Style style =
      type.elements() == 1 && dice.percent(60)
          ? kEdges
          : dice.one_of({kMixed, kMixed, kMixed, kMixed, kPositive, kPositive, kNegative, kWhole, kEdges, kUniform});
  const auto edge = [&] { return dice.one_of({0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 0.5, -0.5, 3.0, 6.0, -2.5, 1.0 / 1024}); };
  const double uniform = edge(),
               scale = is_floating(type.dtype) ? dice.one_of({1, 2, 2, 4, 8}) : dice.one_of({3, 9, 100});
  std::vector<double> values(type.elements());
  for (double& value : values) {
    constexpr double kSteps = 256;
    value = std::round(dice.signed_unit() * scale * kSteps) / kSteps;
    if (style == kPositive || style == kNegative) value = (std::abs(value) + 0.25) * (style == kPositive ? 1 : -1);
    if (style == kEdges || style == kUniform) value = style == kEdges ? edge() : uniform;
    if (style == kWhole || !is_floating(type.dtype)) value = std::round(value) + 0.0;
    if (type.dtype == DataType::kBool) value = std::fmod(std::abs(value), 2);
    if (!is_floating(type.dtype) && range_of(type.dtype).least == 0) value = std::abs(value);
  }
  return {type, values};
}

}  // namespace tilecheck::faults
