// Matrix products of float32, or of int16 with sums in int32. No size may be zero.
#pragma once

#include <span>

#include "graph/node.h"
#include "kernels/fast/panels.h"

namespace tilecheck::fast {

inline bool can_multiply(const Array& left) {
  return (left.dtype == DataType::kFloat32 || left.dtype == DataType::kInt16) && left.elements() > 0;
}

// [M, K] by the first matrix of `right`. `bias` is undefined, or has N elements of the result's type.
Array multiply(const Array& left, const RightOperand& right, const Array& bias = {}, const Activation& activation = {});

// [B, M, K] by [B, K, N].
Array multiply_each(const Array& left, const Array& right);

// The panels of one [K, N] matrix.
std::unique_ptr<RightOperand> panels_of(const Array& matrix);

// The part of an activation that is applied with the last sum, and that which needs a pass of its own afterwards.
Ramp ramp_of(const Activation& activation);
void finish_activation(const Array& result, const Activation& activation);

// What convolutions build on. The members are as in PanelProduct.
inline constexpr std::array<std::int64_t, 1> kOneTap{0};

struct LeftRows {
  const Word* start;
  std::int64_t count, stride = 0;
  const std::int64_t* offsets = nullptr;
  std::span<const std::int64_t> taps = kOneTap;
};

struct ResultRows {
  Word* start;
  std::int64_t stride;
  const Word* bias = nullptr;
  Ramp ramp{};
};

void multiply_into(const ResultRows& result, const LeftRows& left, const RightOperand& right, std::int64_t matrix);

}  // namespace tilecheck::fast
