// Element-wise arithmetic on arrays, for kernels that are built from it.
#pragma once

#include "kernels/routines.h"
#include "kernels/strided.h"

namespace tilecheck {

// Integers wrap, as they do on devices.
struct Plus {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    return a + b;
  }
};

struct Times {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
    return a * b;
  }
};

// Of floats, with a Relu.
struct PlusThenRelu {
  float operator()(float a, float b) const { return a + b < 0 ? 0 : a + b; }
};

// Both pass a NaN on.
struct Larger {
  template <class T>
  T operator()(T a, T b) const {
    return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
  }
};

struct Smaller {
  template <class T>
  T operator()(T a, T b) const {
    return a < b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
  }
};

template <class T>
T negated(T value) {
  if constexpr (std::is_integral_v<T>) return static_cast<T>(0 - static_cast<std::uint64_t>(value));
  return -value;
}

// The commonest have routines with the processor's widest vectors.
template <class F>
void combine_runs(float* out, const float* a, const float* b, std::int64_t count, F f) {
  if constexpr (std::is_same_v<F, Plus>) {
    routines().add_runs(a, b, out, count, {});
  } else if constexpr (std::is_same_v<F, PlusThenRelu>) {
    routines().add_runs(a, b, out, count, {.least = 0});
  } else if constexpr (std::is_same_v<F, Times>) {
    routines().multiply_runs(a, b, out, count);
  } else {
    for (std::int64_t i = 0; i < count; ++i) out[i] = f(a[i], b[i]);
  }
}

// out = f(a, b), where both operands hold T and are broadcast. `out` may be one of them.
template <class T, class F>
void combine(const Array& out, const Array& a, const Array& b, F f) {
  using Result = decltype(f(T{}, T{}));
  for_each_row({out, a, b}, [f](const Row& row) {
    const std::int64_t count = row.count;
    if constexpr (std::is_same_v<Result, float>) {  // Only these loops are worth vectorising.
      float* const result = row.data<float>(0);
      const float *const left = row.data<float>(1), *const right = row.data<float>(2);
      if (row.stride[0] == 1 && row.stride[1] == 1 && row.stride[2] == 1)
        return combine_runs(result, left, right, count, f);
      if (const float constant = right[0]; row.stride[0] == 1 && row.stride[1] == 1 && row.stride[2] == 0) {
        for (std::int64_t i = 0; i < count; ++i) result[i] = f(left[i], constant);
        return;
      }
    }
    for (std::int64_t i = 0; i < count; ++i) row.at<Result>(0, i) = f(row.at<T>(1, i), row.at<T>(2, i));
  });
}

// In a new array of the first operand's shape and arithmetic type.
Array plus(const Array& a, const Array& b);
Array minus(const Array& a, const Array& b);
Array times(const Array& a, const Array& b);
Array times(const Array& a, double factor);
// In place. Both hold float32.
void add_to(const Array& total, const Array& addend);

// Applies a function of doubles to each element, into a new float64 array. For ops whose speed does not matter.
Array mapped(const Array& array, const std::function<double(double)>& function);

}  // namespace tilecheck
