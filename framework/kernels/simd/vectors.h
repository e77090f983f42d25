// Vectors of the widest kind that the compiler's flags allow. The build names a namespace for each set of flags.
#pragma once

#include <cstring>

#include "kernels/routines.h"

// Only loops that are unrolled whole keep an array of vectors in registers.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its first argument.
#define FOR_UNROLLED(index, count) _Pragma("GCC unroll 16") for (int index = 0; (index) < (count); ++(index))
#define ALWAYS_INLINE __attribute__((always_inline)) inline

namespace tilecheck::VECTOR_SET {

#if defined(__AVX512BW__)
inline constexpr std::int64_t kLanes = 16;
#elif defined(__AVX2__)
inline constexpr std::int64_t kLanes = 8;
#else
inline constexpr std::int64_t kLanes = 4;
#endif

using Floats [[gnu::vector_size(kLanes * sizeof(Word))]] = float;
using Words [[gnu::vector_size(kLanes * sizeof(Word))]] = Word;
using Integers [[gnu::vector_size(kLanes * sizeof(Word))]] = std::int32_t;

template <class T>
ALWAYS_INLINE T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
ALWAYS_INLINE void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <class To, class From>
ALWAYS_INLINE To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

// In every lane, if T is a vector. Subtracting zero changes no number, so it costs nothing.
template <class T, class Scalar>
ALWAYS_INLINE T splat(Scalar value) {
  return value - T{};
}

ALWAYS_INLINE std::int64_t lesser(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

// Every comparison with a NaN is false, so each step keeps it.
template <class T>
ALWAYS_INLINE T ramped(T x, const Ramp& ramp) {
  if (ramp.slope != 1) return x < T{} ? x * ramp.slope : x;
  const T least = splat<T>(ramp.least), greatest = splat<T>(ramp.greatest);
  x = least > x ? least : x;
  return greatest < x ? greatest : x;
}

// Calls visit(channel) for each vector from `first` on. The last may overlap the one before it.
template <class Visit>
ALWAYS_INLINE void for_each_vector(std::int64_t first, std::int64_t channels, Visit visit) {
  for (std::int64_t channel = first; channel < channels; channel += kLanes) visit(lesser(channel, channels - kLanes));
}

// The members of Routines.
void multiply_floats(const PanelProduct& product);
void multiply_pairs(const PanelProduct& product);
void widen_codes(const CodedLines& coded, Word* lines);
void weighted_sums(const PixelRun& run);
void maxima(const PixelRun& run);
void averages(const PixelRun& run);
void patch_to_terms(const float* const* pixels, float* terms, std::int64_t term_stride, std::int64_t channels);
bool sums_to_pixels(const float* sums, std::int64_t sum_stride, float* const* pixels, std::int64_t channels,
                    const float* bias, const Ramp& ramp);
void add_runs(const float* a, const float* b, float* out, std::int64_t count, Ramp ramp);
void multiply_runs(const float* a, const float* b, float* out, std::int64_t count);
void quantise_run(const float* in, std::uint8_t* out, std::int64_t count, ByteCoding coding);
void dequantise_run(const std::uint8_t* in, float* out, std::int64_t count, ByteCoding coding);
void exp(const float* in, float* out, std::int64_t count);
void sigmoid(const float* in, float* out, std::int64_t count);
void tanh(const float* in, float* out, std::int64_t count);
void erf(const float* in, float* out, std::int64_t count);
void gelu(const float* in, float* out, std::int64_t count);
void gelu_tanh(const float* in, float* out, std::int64_t count);
void softmax(const float* in, float* out, std::int64_t count);

}  // namespace tilecheck::VECTOR_SET
