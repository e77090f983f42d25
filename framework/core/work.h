// How much arithmetic an op is. Graph ops and the operators of traces share these formulas.
// One multiply-accumulate (MAC) is two FLOPs, and bias is not counted.
#pragma once

#include <cstdint>

namespace tilecheck::work {

// FLOPs for each element. These are conventions, unlike the exact counts of products below.
inline constexpr std::int64_t kSimple = 1;           // Add, compare, clamp, Relu and its kin.
inline constexpr std::int64_t kTranscendental = 20;  // Exp, log, sqrt, pow, erf, tanh, sigmoid, trigonometry.
inline constexpr std::int64_t kGelu = kTranscendental + 4;
inline constexpr std::int64_t kNormalise = 8;  // Batch, layer, group and instance normalisation.
inline constexpr std::int64_t kSoftmax = 40;
inline constexpr std::int64_t kLogSoftmax = 21;

// Stops at the largest value in place of overflowing.
constexpr std::int64_t times(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

// `batch` products of [m, k] by [k, n].
constexpr std::int64_t matmul_macs(std::int64_t batch, std::int64_t m, std::int64_t k, std::int64_t n) {
  return times(times(batch, m), times(k, n));
}

// Every weight is used once at each position. Positions are batch times the *output* field for a convolution, and
// batch times the *input* field for a transposed one.
constexpr std::int64_t convolution_macs(std::int64_t positions, std::int64_t weight_elements) {
  return times(positions, weight_elements);
}

constexpr std::int64_t pooling_flops(std::int64_t output_elements, std::int64_t window_elements) {
  return times(output_elements, window_elements);
}

}  // namespace tilecheck::work
