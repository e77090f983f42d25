// How far apart two measurements of the same program might lie, judged from their samples.
#pragma once

#include <string>
#include <vector>

namespace tilecheck {

inline constexpr std::size_t kFewestSamples = 5;

// In the samples' unit. `metric` says which figure was taken from them: a percentile if it ends in ".p90" or ".p99",
// else a median. It is zero if neither side has two samples.
double noise_between(const std::vector<double>& first, const std::vector<double>& second, const std::string& metric);

}  // namespace tilecheck
