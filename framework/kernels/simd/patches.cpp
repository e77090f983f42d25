// The transforms of data in Winograd's method, which fast/winograd.h sets out. Each goes down the columns of a patch
// and then along its rows.
#include "kernels/simd/vectors.h"

namespace tilecheck::VECTOR_SET {
namespace {

ALWAYS_INLINE void to_terms(Floats& a, Floats& b, Floats& c, Floats& d) {
  const Floats first = a - c, second = b + c, third = c - b, fourth = b - d;
  a = first;
  b = second;
  c = third;
  d = fourth;
}

// The two results take the places of the first two sums.
ALWAYS_INLINE void to_results(Floats& a, Floats& b, const Floats& c, const Floats& d) {
  a = a + b + c;
  b = b - c - d;
}

}  // namespace

void patch_to_terms(const float* const* pixels, float* terms, std::int64_t term_stride, std::int64_t channels) {
  for_each_vector(0, channels, [&](std::int64_t channel) {
    Floats x[kPatchSide][kPatchSide];
    FOR_UNROLLED (j, kPatchSide) {
      FOR_UNROLLED (i, kPatchSide) x[i][j] = load<Floats>(pixels[i * kPatchSide + j] + channel);
      to_terms(x[0][j], x[1][j], x[2][j], x[3][j]);
    }
    FOR_UNROLLED (i, kPatchSide) {
      to_terms(x[i][0], x[i][1], x[i][2], x[i][3]);
      FOR_UNROLLED (j, kPatchSide) store(terms + (i * kPatchSide + j) * term_stride + channel, x[i][j]);
    }
  });
}

bool sums_to_pixels(const float* sums, std::int64_t sum_stride, float* const* pixels, std::int64_t channels,
                    const float* bias, const Ramp& ramp) {
  Floats zero_if_finite{};
  for_each_vector(0, channels, [&](std::int64_t channel) {
    const Floats addend = bias != nullptr ? load<Floats>(bias + channel) : Floats{};
    Floats x[kPatchSide][kPatchSide];
    FOR_UNROLLED (j, kPatchSide) {
      FOR_UNROLLED (i, kPatchSide) x[i][j] = load<Floats>(sums + (i * kPatchSide + j) * sum_stride + channel);
      to_results(x[0][j], x[1][j], x[2][j], x[3][j]);
    }
    FOR_UNROLLED (i, kPatchResultSide) {
      to_results(x[i][0], x[i][1], x[i][2], x[i][3]);
      zero_if_finite += (x[i][0] + x[i][1]) * 0;
      FOR_UNROLLED (j, kPatchResultSide)
        store(pixels[i * kPatchResultSide + j] + channel, ramped(x[i][j] + addend, ramp));
    }
  });
  float total = 0;
  for (int lane = 0; lane < kLanes; ++lane) total += zero_if_finite[lane];
  return total == 0;
}

}  // namespace tilecheck::VECTOR_SET
