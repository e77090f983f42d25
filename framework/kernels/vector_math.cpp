#include "kernels/vector_math.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/lanes.h"

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define FOR_EACH_PROCESSOR
#endif

namespace vector_math {
namespace {

// e^x is 2^n times e^r, with |r| at most ln(2)/2, where Taylor's series is short. Results below 2^-125 are 0.
inline float exp_of(float x) {
  constexpr float kRounder = 0x1.8p23F, kLn2High = 0.693359375F, kLn2Low = -2.12194440e-4F, kLeast = -86.6F;
  const float clamped = x < kLeast ? kLeast : x > 89.0F ? 89.0F : x;
  const float shifted = clamped * std::numbers::log2e_v<float> + kRounder;  // Its low bits are n.
  const float n = shifted - kRounder;
  const float r = clamped - n * kLn2High - n * kLn2Low;
  const float series =
      1 +
      r * (1 + r * (1 / 2.F + r * (1 / 6.F + r * (1 / 24.F + r * (1 / 120.F + r * (1 / 720.F + r * (1 / 5040.F)))))));
  const auto half_power =
      std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 126U) << 23U);  // 2^128 is no float.
  return x < kLeast ? 0 : (series + series) * half_power;
}

inline float tanh_of(float x) {
  const float s = x * x;
  const float series = x * (1 + s * (-1 / 3.F + s * (2 / 15.F + s * (-17 / 315.F + s * (62 / 2835.F)))));
  const float large = std::copysign(1 - 2 / (exp_of(2 * std::abs(x)) + 1), x);
  return s < 0.09F ? series : large;
}

// Taylor's series near 0, and elsewhere formula 7.1.26 of Abramowitz and Stegun.
inline float erf_of(float x) {
  const float s = x * x, t = 1 / (1 + 0.3275911F * std::abs(x));
  const float series = 2 * std::numbers::inv_sqrtpi_v<float> * x *
                       (1 + s * (-1 / 3.F + s * (1 / 10.F + s * (-1 / 42.F + s * (1 / 216.F - s * (1 / 1320.F))))));
  const float tail =
      t * (0.254829592F + t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
  const float large = std::copysign(1 - tail * exp_of(-s), x);
  return s < 0.25F ? series : large;
}

template <class F>
inline void apply(const float* in, float* out, std::int64_t count, F function) {
  for (std::int64_t i = 0; i < count; ++i) out[i] = function(in[i]);
}

}  // namespace

FOR_EACH_PROCESSOR void exp(const float* in, float* out, std::int64_t count) {
  apply(in, out, count, [](float x) { return exp_of(x); });
}

FOR_EACH_PROCESSOR void sigmoid(const float* in, float* out, std::int64_t count) {
  apply(in, out, count, [](float x) { return 1 / (1 + exp_of(-x)); });
}

FOR_EACH_PROCESSOR void tanh(const float* in, float* out, std::int64_t count) {
  apply(in, out, count, [](float x) { return tanh_of(x); });
}

FOR_EACH_PROCESSOR void erf(const float* in, float* out, std::int64_t count) {
  apply(in, out, count, [](float x) { return erf_of(x); });
}

FOR_EACH_PROCESSOR void gelu(const float* in, float* out, std::int64_t count) {
  apply(in, out, count, [](float x) { return 0.5F * x * (1 + erf_of(x * (1 / std::numbers::sqrt2_v<float>))); });
}

FOR_EACH_PROCESSOR void gelu_tanh(const float* in, float* out, std::int64_t count) {
  // (1 + tanh(y)) / 2 is the sigmoid of 2y.
  constexpr float kTwiceRoot = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  apply(in, out, count, [](float x) { return x / (1 + exp_of(-kTwiceRoot * (x + 0.044715F * x * x * x))); });
}

FOR_EACH_PROCESSOR void softmax(const float* in, float* out, std::int64_t count) {
  const float largest = tilecheck::fold_lanes<float>(
      count, -INFINITY, [=](std::int64_t i) { return in[i]; }, [](float a, float b) { return a > b ? a : b; });
  apply(in, out, count, [=](float x) { return exp_of(x - largest); });
  const float scale = 1 / tilecheck::sum_lanes<float>(count, [=](std::int64_t i) { return out[i]; });
  apply(out, out, count, [=](float x) { return x * scale; });
}

}  // namespace vector_math
