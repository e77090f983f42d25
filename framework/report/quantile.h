#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace tilecheck {

// Interpolates between the two nearest samples. There must be at least one.
inline double quantile(std::vector<double> samples, double fraction) {
  const double position = fraction * static_cast<double>(samples.size() - 1);
  const auto low = samples.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(samples.begin(), low, samples.end());
  if (low + 1 == samples.end()) return *low;
  return std::lerp(*low, *std::min_element(low + 1, samples.end()), position - std::floor(position));
}

}  // namespace tilecheck
