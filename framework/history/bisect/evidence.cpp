#include "history/bisect/evidence.h"

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "history/levels.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kFirstRound = 5, kMostPerLevel = 80, kMostPerCommit = 200;
constexpr double kStandardErrorsApart = 5;
constexpr double kSigmasPerMedianDistance = 1.4826;  // Both for normal noise.
constexpr double kErrorOfMedian = 1.2533;            // Over that of the mean.

// Wald's sequential test, on the logarithm of the odds. No measurement counts for much more than a third of the whole,
// so a spike decides nothing.
constexpr double kDecidingOdds = 6.9;
constexpr double kMostOddsOfOne = 2.4;

// Pooled, as five points alone often lie close by chance.
double noise_of(const std::vector<double>& good, const std::vector<double>& bad) {
  std::vector<double> distances;
  for (const std::vector<double>* values : {&good, &bad}) {
    const double middle = median(*values);
    for (const double value : *values) distances.push_back(std::abs(value - middle));
  }
  const double typical = median(distances), largest = std::ranges::max(distances);
  // A coarse timer repeats one figure in most runs, and still has noise.
  return typical > 0 ? kSigmasPerMedianDistance * typical : largest / 2;
}

bool top_up(std::vector<double>& values, const Sampler& sampler, std::size_t count) {
  const std::vector<double> more = sampler(count - values.size());
  values.insert(values.end(), more.begin(), more.end());
  return !more.empty();
}

}  // namespace

std::optional<TwoLevels> measure_levels(const Sampler& good, const Sampler& bad, const Expectation& expected) {
  std::vector<double> goods, bads;
  for (std::size_t count = expected.is_exact ? 1 : kFirstRound;; count *= 2) {
    if (!top_up(goods, good, count) || !top_up(bads, bad, count)) return std::nullopt;
    TwoLevels levels{median(goods), median(bads), noise_of(goods, bads), count};
    const bool repeats = levels.noise == 0;
    if (!repeats) levels.noise = std::max(levels.noise, expected.least_noise * std::abs(levels.good));
    const double rise = levels.bad - levels.good,
                 step = expected.direction == 0 ? std::abs(rise) : expected.direction * rise;
    const double error = kErrorOfMedian * levels.noise * std::sqrt(2 / static_cast<double>(count));
    // Few points may show only half of their noise.
    const double doubt = 1 + (static_cast<double>(kFirstRound) / static_cast<double>(count));
    levels.are_apart = step > doubt * kStandardErrorsApart * error && !nearly_equal(levels.good, levels.bad);
    if (levels.are_apart || repeats || count >= kMostPerLevel) return levels;
  }
}

std::optional<Placing> place_between(const Sampler& commit, const TwoLevels& levels) {
  const double middle = (levels.good + levels.bad) / 2, step = levels.bad - levels.good;
  std::vector<double> values;
  double odds = 0;  // That it is bad.
  while (std::abs(odds) < kDecidingOdds && values.size() < kMostPerCommit) {
    if (!top_up(values, commit, values.size() + 1)) return std::nullopt;
    const double lean = step * (values.back() - middle);
    odds += levels.noise == 0 ? std::copysign(kDecidingOdds, lean)
                              : std::clamp(lean / (levels.noise * levels.noise), -kMostOddsOfOne, kMostOddsOfOne);
  }
  return Placing{odds > 0, median(values), values.size()};
}

}  // namespace tilecheck::history
