// The one loop behind every element-wise kernel, copy and reduction.
#pragma once

#include <array>
#include <functional>

#include "kernels/array.h"

namespace tilecheck {

inline constexpr std::size_t kMostOperands = 4;

// The same run of elements in each of several arrays.
struct Row {
  std::int64_t count = 0;
  std::array<std::byte*, kMostOperands> start{};
  std::array<std::int64_t, kMostOperands> stride{};

  template <class T>
  T* data(std::size_t operand) const {
    return reinterpret_cast<T*>(start[operand]);
  }
  template <class T>
  T& at(std::size_t operand, std::int64_t i) const {
    return data<T>(operand)[i * stride[operand]];
  }
};

// Visits the first array in its order in memory, with the others broadcast to its shape, in rows as long as can be.
void for_each_row(const std::vector<Array>& arrays, const std::function<void(const Row&)>& visit);

// Calls visit(index) for every index of a shape, in row-major order.
void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit);

// The type in which arithmetic on `type` is done: float32, float64, uint64 or int64.
DataType arithmetic_type(DataType type);

// Calls visit(T{}) with the C++ type of arithmetic_type(type).
template <class Visitor>
void with_arithmetic_type(DataType type, Visitor visit) {
  switch (arithmetic_type(type)) {
    case DataType::kFloat32: return visit(float{});
    case DataType::kFloat64: return visit(double{});
    case DataType::kUInt64: return visit(std::uint64_t{});
    default: return visit(std::int64_t{});
  }
}

template <class Visitor>
void with_float_type(DataType type, Visitor visit) {
  if (type == DataType::kFloat64) return visit(double{});
  visit(float{});
}

// Calls visit(T{}) with an unsigned type of the elements' size, for kernels that only move them.
template <class Visitor>
void with_element_size(DataType type, Visitor visit) {
  switch (element_size(type)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

}  // namespace tilecheck
