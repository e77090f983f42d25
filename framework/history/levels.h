// Splits a series into stretches of constant level: the main detector behind the gate and `history changes`.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace tilecheck::history {

// The fewest points that make a level. Anything shorter is a spike.
inline constexpr std::size_t kShortestLevel = 3;

// The points [begin, end) and their median.
struct Level {
  std::size_t begin = 0;
  std::size_t end = 0;
  double value = 0;
};

struct LevelFit {
  std::vector<Level> levels;  // In order; they cover the series.
  bool logarithmic = false;   // Noise is taken as relative when every value is positive.
  double sigma = 0;           // Of one point around its level; of logarithms when `logarithmic`.
  double digit = 0;           // The last one that the values were printed with, on the same scale.

  // How far `to` lies above `from`, in units of the noise.
  double distance(double from, double to) const;
};

// Fits levels to noisy values, oldest first.
LevelFit fit_levels(std::span<const double> values);

// Where the series became much quieter and stayed so, as after a move to better machines. One figure for the noise of
// the whole would hide a step in that part. `fit` is of the whole.
std::optional<std::size_t> start_of_quiet_end(std::span<const double> values, const LevelFit& fit);

double median(std::span<const double> values);

}  // namespace tilecheck::history
