// Windows that keep the channels apart: pools and depthwise convolutions. T is a vector of channels, or one channel.
#include "kernels/simd/vectors.h"

namespace tilecheck::VECTOR_SET {
namespace {

struct WeightedSum {
  template <class T>
  static ALWAYS_INLINE T start(const PixelRun& run, std::int64_t channel) {
    return run.bias != nullptr ? load<T>(run.bias + channel) : T{};
  }
  template <class T>
  static ALWAYS_INLINE T with(T total, T x, const PixelRun& run, std::int64_t tap, std::int64_t channel) {
    return total + x * load<T>(run.weights + run.weight_offsets[tap] + channel);
  }
  template <class T>
  static ALWAYS_INLINE T finished(T total, const PixelRun& run) {
    return ramped(total, run.ramp);
  }
};

struct Maximum {
  template <class T>
  static ALWAYS_INLINE T start(const PixelRun& /*run*/, std::int64_t /*channel*/) {
    return splat<T>(-__builtin_inff());
  }
  template <class T>
  static ALWAYS_INLINE T with(T total, T x, const PixelRun& /*run*/, std::int64_t /*tap*/, std::int64_t /*channel*/) {
    return x > total || x != x ? x : total;  // NOLINT(misc-redundant-expression): a NaN wins.
  }
  template <class T>
  static ALWAYS_INLINE T finished(T total, const PixelRun& /*run*/) {
    return total;
  }
};

struct Average {
  template <class T>
  static ALWAYS_INLINE T start(const PixelRun& /*run*/, std::int64_t /*channel*/) {
    return T{};
  }
  template <class T>
  static ALWAYS_INLINE T with(T total, T x, const PixelRun& /*run*/, std::int64_t /*tap*/, std::int64_t /*channel*/) {
    return total + x;
  }
  template <class T>
  static ALWAYS_INLINE T finished(T total, const PixelRun& run) {
    return total / run.divisor;
  }
};

template <class Fold, class T, int kPixels, int kVectors>
ALWAYS_INLINE void fold_windows(const PixelRun& run, std::int64_t pixel, std::int64_t channel) {
  T totals[kPixels][kVectors];
  FOR_UNROLLED (p, kPixels) {
    FOR_UNROLLED (v, kVectors) totals[p][v] = Fold::template start<T>(run, channel + v * kLanes);
  }
  for (std::int64_t tap = 0; tap < run.taps; ++tap) {
    const float* const input = run.input + (run.input_offsets[tap] + pixel * run.input_stride + channel);
    FOR_UNROLLED (p, kPixels) {
      FOR_UNROLLED (v, kVectors)
        totals[p][v] = Fold::with(totals[p][v], load<T>(input + p * run.input_stride + v * kLanes), run, tap,
                                  channel + v * kLanes);
    }
  }
  FOR_UNROLLED (p, kPixels) {
    FOR_UNROLLED (v, kVectors)
      store(run.result + (pixel + p) * run.channels + channel + v * kLanes, Fold::finished(totals[p][v], run));
  }
}

template <class Fold, int kPixels, int kVectors>
ALWAYS_INLINE void fold_channels(const PixelRun& run, std::int64_t pixel) {
  std::int64_t channel = 0;
  for (; channel + kVectors * kLanes <= run.channels; channel += kVectors * kLanes)
    fold_windows<Fold, Floats, kPixels, kVectors>(run, pixel, channel);
  if (run.channels >= kLanes)
    return for_each_vector(channel, run.channels,
                           [&](std::int64_t first) { fold_windows<Fold, Floats, kPixels, 1>(run, pixel, first); });
  for (; channel < run.channels; ++channel) fold_windows<Fold, float, kPixels, 1>(run, pixel, channel);
}

// The run is a copy, so that the compiler knows that no store changes it.
template <class Fold>
void fold_run(const PixelRun run) {
  constexpr int kPixelsAtOnce = 4;
  std::int64_t pixel = 0;
  for (; pixel + kPixelsAtOnce <= run.pixels; pixel += kPixelsAtOnce) fold_channels<Fold, kPixelsAtOnce, 2>(run, pixel);
  for (; pixel < run.pixels; ++pixel) fold_channels<Fold, 1, 4>(run, pixel);
}

}  // namespace

void weighted_sums(const PixelRun& run) { fold_run<WeightedSum>(run); }
void maxima(const PixelRun& run) { fold_run<Maximum>(run); }
void averages(const PixelRun& run) { fold_run<Average>(run); }

}  // namespace tilecheck::VECTOR_SET
