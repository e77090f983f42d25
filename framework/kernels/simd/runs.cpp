// Element-wise ops on runs of neighbours in memory. T is a vector, or one of the elements that fill no vector.
#include "kernels/simd/vectors.h"

namespace tilecheck::VECTOR_SET {
namespace {

using ByteLanes [[gnu::vector_size(kLanes)]] = std::uint8_t;

template <class Visit>
ALWAYS_INLINE void for_each_part(std::int64_t count, Visit visit) {
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) visit(i, Floats{});
  for (; i < count; ++i) visit(i, 0.F);
}

ALWAYS_INLINE void store_bytes(std::uint8_t* to, Floats whole) {
  store(to, __builtin_convertvector(__builtin_convertvector(whole, Integers), ByteLanes));
}
ALWAYS_INLINE void store_bytes(std::uint8_t* to, float whole) {
  *to = static_cast<std::uint8_t>(static_cast<int>(whole));
}

// Flipping the top bit of a signed byte adds 128 to it. GCC widens a vector well only by doubling its lanes' size.
ALWAYS_INLINE Floats load_bytes(const std::uint8_t* from, int flip, Floats /*like*/) {
  using Shorts [[gnu::vector_size(kLanes * 2)]] = std::int16_t;
  const auto shorts = __builtin_convertvector(load<ByteLanes>(from), Shorts);
  return __builtin_convertvector(__builtin_convertvector(shorts, Integers) ^ flip, Floats);
}
ALWAYS_INLINE float load_bytes(const std::uint8_t* from, int flip, float /*like*/) {
  return static_cast<float>(*from ^ flip);
}

}  // namespace

[[gnu::flatten]] void add_runs(const float* a, const float* b, float* out, std::int64_t count, Ramp ramp) {
  for_each_part(count,
                [&]<class T>(std::int64_t i, T) { store(out + i, ramped(load<T>(a + i) + load<T>(b + i), ramp)); });
}

[[gnu::flatten]] void multiply_runs(const float* a, const float* b, float* out, std::int64_t count) {
  for_each_part(count, [&]<class T>(std::int64_t i, T) { store(out + i, load<T>(a + i) * load<T>(b + i)); });
}

[[gnu::flatten]] void quantise_run(const float* in, std::uint8_t* out, std::int64_t count, ByteCoding coding) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it rounds to a whole number, ties to even.
  const float least = (coding.is_signed ? -128.F : 0.F) - coding.zero_point, greatest = least + 255;
  for_each_part(count, [&]<class T>(std::int64_t i, T) {
    const T steps = load<T>(in + i) / coding.scale;
    const T above = steps > least ? steps : splat<T>(least), within = above < greatest ? above : splat<T>(greatest);
    store_bytes(out + i, within + kRounder - kRounder + coding.zero_point);
  });
}

[[gnu::flatten]] void dequantise_run(const std::uint8_t* in, float* out, std::int64_t count, ByteCoding coding) {
  const int flip = coding.is_signed ? 128 : 0;
  const float zero = coding.zero_point + static_cast<float>(flip);
  for_each_part(count, [&](std::int64_t i, auto like) {
    store(out + i, (load_bytes(in + i, flip, like) - zero) * coding.scale);
  });
}

}  // namespace tilecheck::VECTOR_SET
