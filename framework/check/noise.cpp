#include "check/noise.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "report/quantile.h"

namespace tilecheck {
namespace {

constexpr double kStandardErrors = 3;
// For normal noise: the standard deviation over the median absolute deviation, and the standard error of a median
// over that of a mean.
constexpr double kDeviationPerMad = 1.4826, kMedianInefficiency = 1.2533;

// Outliers cannot sway it until they are half of the samples.
double reach_of_median(const std::vector<double>& samples) {
  const double median = quantile(samples, 0.5);
  std::vector<double> deviations;
  for (const double sample : samples) deviations.push_back(std::abs(sample - median));
  const double deviation = kDeviationPerMad * quantile(deviations, 0.5);
  return kStandardErrors * kMedianInefficiency * deviation / std::sqrt(static_cast<double>(samples.size()));
}

// A high percentile is made of outliers, so they cannot be left out. Its true rank is binomial, and the reach goes to
// the farther of the samples at the ends of that range. A percentile that rests on one slow sample then has a reach as
// large as itself.
double reach_of_percentile(const std::vector<double>& samples, double fraction) {
  const auto count = static_cast<double>(samples.size());
  const double shares = (2 * std::sqrt(count * fraction * (1 - fraction)) + 1) / count;
  const auto at = [&](double share) { return quantile(samples, std::clamp(share, 0.0, 1.0)); };
  const double lower_rank = std::floor((fraction - shares) * (count - 1));
  return std::max(at(fraction + shares) - at(fraction), at(fraction) - at(lower_rank / (count - 1)));
}

std::optional<double> percentile_of(const std::string& metric) {
  if (metric.ends_with(".p90")) return 0.9;
  if (metric.ends_with(".p99")) return 0.99;
  return std::nullopt;
}

double reach_of(const std::vector<double>& samples, const std::string& metric) {
  if (samples.size() < 2) return 0;
  const std::optional<double> fraction = percentile_of(metric);
  return fraction ? reach_of_percentile(samples, *fraction) : reach_of_median(samples);
}

}  // namespace

double noise_between(const std::vector<double>& first, const std::vector<double>& second, const std::string& metric) {
  return std::hypot(reach_of(first, metric), reach_of(second, metric));
}

std::size_t samples_to_show_tail(const std::string& metric) {
  const std::optional<double> fraction = percentile_of(metric);
  return fraction ? static_cast<std::size_t>(std::lround(1 / (1 - *fraction))) : 0;
}

}  // namespace tilecheck
