// How far apart two measurements of the same program might lie, judged from their samples.
#pragma once

#include <string>
#include <vector>

namespace tilecheck {

inline constexpr std::size_t kFewestSamples = 5;

// In the samples' unit. `metric` says which figure was taken from them: a percentile if it ends in ".p90" or ".p99",
// else a median. It is zero if neither side has two samples.
double noise_between(const std::vector<double>& first, const std::vector<double>& second, const std::string& metric);

// How many samples it takes for one to lie beyond the metric's percentile: 100 for ".p99". Zero for other metrics.
std::size_t samples_to_show_tail(const std::string& metric);

}  // namespace tilecheck
