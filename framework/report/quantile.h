#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace tilecheck {

// Interpolates between the two nearest samples. There must be at least one.
inline double quantile(std::vector<double> samples, double fraction) {
  std::ranges::sort(samples);
  const double position = fraction * static_cast<double>(samples.size() - 1);
  return std::lerp(samples[static_cast<std::size_t>(position)], samples[static_cast<std::size_t>(std::ceil(position))],
                   position - std::floor(position));
}

}  // namespace tilecheck
