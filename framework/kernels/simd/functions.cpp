// The exponential, and the functions that are made of it.
#include <numbers>

#include "kernels/simd/vectors.h"

namespace tilecheck::VECTOR_SET {
namespace {

constexpr Word kSignBit = 1U << 31U;

ALWAYS_INLINE Floats magnitude_of(Floats x) { return bits_as<Floats>(bits_as<Words>(x) & ~kSignBit); }
ALWAYS_INLINE Floats with_sign_of(Floats x, Floats magnitude) {
  return bits_as<Floats>((bits_as<Words>(x) & kSignBit) | bits_as<Words>(magnitude));
}

// e^x is 2^n times e^r, with |r| at most ln(2)/2, where Taylor's series is short. Results below 2^-125 are 0.
ALWAYS_INLINE Floats exp_of(Floats x) {
  constexpr float kRounder = 0x1.8p23F, kLn2High = 0.693359375F, kLn2Low = -2.12194440e-4F, kLeast = -86.6F;
  const Floats clamped = ramped(x, {kLeast, 89, 1});
  const Floats shifted = clamped * std::numbers::log2e_v<float> + kRounder;  // Its low bits are n.
  const Floats n = shifted - kRounder;
  const Floats r = clamped - n * kLn2High - n * kLn2Low;
  // Terms are paired, so that few multiplications wait for one another.
  const Floats s = r * r;
  const Floats tail =
      (1 / 2.F + r * (1 / 6.F)) + s * ((1 / 24.F + r * (1 / 120.F)) + s * (1 / 720.F + r * (1 / 5040.F)));
  const Floats series = 1 + (r + s * tail);
  const auto half_power = bits_as<Floats>((bits_as<Words>(shifted) + 126U) << 23U);  // 2^128 is no float.
  return x < kLeast ? Floats{} : (series + series) * half_power;
}

ALWAYS_INLINE Floats tanh_of(Floats x) {
  const Floats s = x * x;
  const Floats series = x * (1 + s * (-1 / 3.F + s * (2 / 15.F + s * (-17 / 315.F + s * (62 / 2835.F)))));
  return s < 0.09F ? series : with_sign_of(x, 1 - 2 / (exp_of(2 * magnitude_of(x)) + 1));
}

// Taylor's series near 0, and elsewhere formula 7.1.26 of Abramowitz and Stegun.
ALWAYS_INLINE Floats erf_of(Floats x) {
  const Floats s = x * x, t = 1 / (1 + 0.3275911F * magnitude_of(x));
  const Floats series = 2 * std::numbers::inv_sqrtpi_v<float> * x *
                        (1 + s * (-1 / 3.F + s * (1 / 10.F + s * (-1 / 42.F + s * (1 / 216.F - s * (1 / 1320.F))))));
  const Floats tail =
      t * (0.254829592F + t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
  return s < 0.25F ? series : with_sign_of(x, 1 - tail * exp_of(-s));
}

// The vector that starts at `i`. Lanes beyond the run hold `filler`.
ALWAYS_INLINE Floats vector_at(const float* in, std::int64_t i, std::int64_t count, float filler = 0) {
  if (i + kLanes <= count) return load<Floats>(in + i);
  auto last = splat<Floats>(filler);
  std::memcpy(&last, in + i, (count - i) * sizeof(float));
  return last;
}

template <class Function>
ALWAYS_INLINE void map_run(const float* in, float* out, std::int64_t count, Function function) {
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) store(out + i, function(load<Floats>(in + i)));
  if (i == count) return;
  const Floats last = function(vector_at(in, i, count));
  std::memcpy(out + i, &last, (count - i) * sizeof(float));
}

template <class Combine>
ALWAYS_INLINE float fold_floats(const float* in, std::int64_t count, float identity, Combine combine) {
  auto lanes = splat<Floats>(identity);
  for (std::int64_t i = 0; i < count; i += kLanes) lanes = combine(lanes, vector_at(in, i, count, identity));
  float total = identity;
  for (int lane = 0; lane < kLanes; ++lane) total = combine(total, lanes[lane]);
  return total;
}

}  // namespace

[[gnu::flatten]] void exp(const float* in, float* out, std::int64_t count) {
  map_run(in, out, count, [](Floats x) { return exp_of(x); });
}

[[gnu::flatten]] void sigmoid(const float* in, float* out, std::int64_t count) {
  map_run(in, out, count, [](Floats x) { return 1 / (1 + exp_of(-x)); });
}

[[gnu::flatten]] void tanh(const float* in, float* out, std::int64_t count) {
  map_run(in, out, count, [](Floats x) { return tanh_of(x); });
}

[[gnu::flatten]] void erf(const float* in, float* out, std::int64_t count) {
  map_run(in, out, count, [](Floats x) { return erf_of(x); });
}

[[gnu::flatten]] void gelu(const float* in, float* out, std::int64_t count) {
  map_run(in, out, count, [](Floats x) { return 0.5F * x * (1 + erf_of(x * (1 / std::numbers::sqrt2_v<float>))); });
}

[[gnu::flatten]] void gelu_tanh(const float* in, float* out, std::int64_t count) {
  // (1 + tanh(y)) / 2 is the sigmoid of 2y.
  constexpr float kTwiceRoot = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  map_run(in, out, count, [](Floats x) { return x / (1 + exp_of(-kTwiceRoot * (x + 0.044715F * x * x * x))); });
}

// The maximum may pass over a NaN, but the sum does not.
[[gnu::flatten]] void softmax(const float* in, float* out, std::int64_t count) {
  const float largest = fold_floats(in, count, -__builtin_inff(), [](auto a, auto b) { return a > b ? a : b; });
  map_run(in, out, count, [=](Floats x) { return exp_of(x - largest); });
  const float scale = 1 / fold_floats(out, count, 0, [](auto a, auto b) { return a + b; });
  map_run(out, out, count, [=](Floats x) { return x * scale; });
}

}  // namespace tilecheck::VECTOR_SET
