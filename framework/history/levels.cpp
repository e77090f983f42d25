// The fit has four stages:
//  1. Dynamic programming finds the cheapest level for each point. A point costs its squared distance from the level,
//     up to a cap, which makes spikes harmless; a switch of level has a fixed price.
//  2. Noise and autocorrelation are measured around those levels, so that a large step does not pass for noise, and
//     the search runs again.
//  3. Steps that the noise near them could explain are merged away, weakest first.
//  4. In a long series, so are episodes: short levels that are over, and that were not far off.
#include "history/levels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/quantile.h"

namespace tilecheck::history {
namespace {

// All in units of the noise.
constexpr double kSpikeCap = 3.3;  // A point further off than this costs no more.
constexpr double kSwitchCost = 8;
constexpr double kLeastStep = 2;
constexpr double kLeastStandardErrors = 5.5;

// A step in the past is the best of many possible positions and has to beat them all. A step just before the newest
// points has one position, so less evidence gives the same rate of false alarms.
constexpr double kNewestSwitchCost = 6;
constexpr double kNewestStandardErrors = 3.6;

// Real machines wander by fractions of a percent, and have bad spells. The longer a series is, the more of both it
// holds. So each doubling of its length asks more of a step that is slight, or that has not yet lasted.
constexpr double kShortSeries = 128;
constexpr double kSlightStep = 0.01;  // As a share of the value.
constexpr double kSlightStepPerDoubling = 1.5;
constexpr std::size_t kLastingLevel = 40;
constexpr double kYoungStepPerDoubling = 0.5;
constexpr double kEpisodeShare = 1.0 / 40;  // Of the series' length.
constexpr double kLongestEpisode = 16;
constexpr double kLargestEpisode = 0.1;  // As a share of the value.

constexpr double kLeastDigits = 1.4;
constexpr double kMostCorrelation = 0.7;
constexpr std::size_t kNeighbourhood = 15;  // Points on each side of a step that give its local noise.
constexpr double kCandidatesPerSigma = 4;
constexpr std::size_t kMostCandidates = 4096;

// The 80th percentile of |N(0, 1)|. Unlike the median, it sees the second mode of a two-mode series.
constexpr double kSpreadQuantile = 0.8;
constexpr double kNormalSpread = 1.2816;

struct Noise {
  double sigma = 0;
  double correlation = 0;    // Between one point and the next.
  double digit = 0;          // The last one printed. A step of one may be a value that barely crossed a rounding edge.
  bool is_relative = false;  // Whether the points are logarithms, so that a difference is a share of the value.
};

std::size_t length(const Level& level) { return level.end - level.begin; }

double median_of(std::span<const double> values, const Level& level) {
  return median(values.subspan(level.begin, length(level)));
}

double sigma_of(std::vector<double> distances) {
  return quantile(std::move(distances), kSpreadQuantile) / kNormalSpread;
}

// The last digit that the values were printed with. A steady "10" may be round by chance, so a coarse digit is
// believed only where the series is seen to flicker by it.
double printed_digit(std::span<const double> values) {
  constexpr int kMostPlaces = 15;
  constexpr double kCoarsestUnseenDigit = 0.02;
  // Zeros show no digit, and a guess of 1 would be a whole second.
  if (std::ranges::all_of(values, [](double value) { return value == 0; })) return std::pow(10.0, -kMostPlaces);
  double digit = 1;
  const auto is_multiple = [&digit](double value) {
    const double digits = std::abs(value / digit);
    return value == 0 || (digits > 0.5 && std::abs(digits - std::round(digits)) < 1e-4);
  };
  for (int places = 0; places < kMostPlaces && !std::ranges::all_of(values, is_multiple); ++places) digit /= 10;

  std::size_t flickers = 0;
  for (std::size_t i = 1; i < values.size(); ++i)
    if (std::round(std::abs(values[i] - values[i - 1]) / digit) == 1) ++flickers;
  const double typical = std::abs(median(values));
  return flickers >= 3 || typical == 0 ? digit : std::min(digit, kCoarsestUnseenDigit * typical);
}

// Before any level is known. Differences two apart are less fooled by autocorrelation than neighbours are.
double first_sigma(std::span<const double> x) {
  std::vector<double> jumps;
  for (std::size_t i = 2; i < x.size(); ++i) jumps.push_back(std::abs(x[i] - x[i - 2]));
  // In a handful of points, one step makes most of the jumps.
  constexpr std::size_t kFewJumps = 12;
  if (jumps.size() >= kFewJumps) return sigma_of(std::move(jumps)) / std::sqrt(2.0);
  jumps.clear();
  for (std::size_t i = 1; i < x.size(); ++i) jumps.push_back(std::abs(x[i] - x[i - 1]));
  return jumps.empty() ? 0 : sigma_of(std::move(jumps)) / std::sqrt(2.0);
}

// An even grid wherever there are points.
std::vector<double> candidate_levels(std::span<const double> x, double sigma) {
  std::vector<double> sorted(x.begin(), x.end());
  std::ranges::sort(sorted);
  const double spacing = sigma / kCandidatesPerSigma;
  std::vector<double> candidates{sorted.front()};
  for (const double value : sorted) {
    const double from = candidates.back();
    const double gap = (value - from) / spacing;
    if (gap < 1) continue;
    if (gap < 2 * kSpikeCap * kCandidatesPerSigma)
      for (int step = 1; step + 0.5 < gap; ++step) candidates.push_back(from + (step * spacing));
    candidates.push_back(value);
  }
  // Only a long, smooth ramp has more. A coarser grid keeps its cost linear.
  const std::size_t stride = 1 + (candidates.size() / kMostCandidates);
  for (std::size_t i = 0; i * stride < candidates.size(); ++i) candidates[i] = candidates[i * stride];
  candidates.resize((candidates.size() + stride - 1) / stride);
  return candidates;
}

std::vector<Level> cheapest_levels(std::span<const double> x, double sigma) {
  // Places a spike that lies between two levels with the nearer one, where the cap alone would leave a tie.
  constexpr double kTieBreak = 1e-6;
  constexpr double kTieBreakReach = 1e3;
  const std::vector<double> candidates = candidate_levels(x, sigma);
  std::vector<double> cost(candidates.size(), 0);        // Of the best path that is now on each candidate,
  std::vector<std::size_t> since(candidates.size(), 0);  // and where it got there.
  std::vector<Level> last(x.size());                     // The last level of the best path to each point.
  double best = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double switched = best + (i + kShortestLevel == x.size() ? kNewestSwitchCost : kSwitchCost);
    best = std::numeric_limits<double>::infinity();
    std::size_t cheapest = 0;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      if (switched < cost[k]) {
        cost[k] = switched;
        since[k] = i;
      }
      const double z = std::abs(x[i] - candidates[k]) / sigma;
      cost[k] += (std::min(z * z, kSpikeCap * kSpikeCap) / 2) + (kTieBreak * std::min(z, kTieBreakReach));
      if (cost[k] < best) {
        best = cost[k];
        cheapest = k;
      }
    }
    last[i] = {.begin = since[cheapest], .end = i + 1, .value = candidates[cheapest]};
  }
  std::vector<Level> levels;
  for (std::size_t end = x.size(); end > 0; end = levels.back().begin) levels.push_back(last[end - 1]);
  std::ranges::reverse(levels);
  return levels;
}

Noise noise_around(std::span<const double> x, std::span<const Level> levels, double least_sigma) {
  std::vector<double> residuals;
  std::vector<double> distances;
  for (const Level& level : levels)
    for (std::size_t i = level.begin; i < level.end; ++i) {
      residuals.push_back(x[i] - level.value);
      distances.push_back(std::abs(residuals.back()));
    }
  // Each level fitted a value and a position to these same points, which flatters the residuals.
  const double flattery = 1 + (2.0 * static_cast<double>(levels.size()) / static_cast<double>(x.size()));
  const double sigma = std::max(least_sigma, sigma_of(std::move(distances)) * flattery);

  double lagged = 0;
  double squares = 0;
  double previous = 0;
  for (double residual : residuals) {
    if (std::abs(residual) > kSpikeCap * sigma) residual = 0;
    lagged += residual * previous;
    squares += residual * residual;
    previous = residual;
  }
  return {.sigma = sigma,
          .correlation = squares > sigma * sigma ? std::clamp(lagged / squares, 0.0, kMostCorrelation) : 0};
}

std::vector<Level> without_short_levels(std::span<const double> x, std::span<const Level> levels) {
  std::vector<Level> kept;
  for (const Level& level : levels) {
    if (length(level) >= kShortestLevel)
      kept.push_back(level);
    else if (!kept.empty())
      kept.back().end = level.end;
  }
  if (kept.empty()) return {{.begin = 0, .end = x.size(), .value = median(x)}};
  kept.front().begin = 0;
  return kept;
}

// Of the mean of `count` points of a first-order autoregressive process with unit variance.
double variance_of_mean(std::size_t count, double r) {
  const auto n = static_cast<double>(count);
  return (((1 + r) / (1 - r)) - (2 * r * (1 - std::pow(r, n)) / (n * (1 - r) * (1 - r)))) / n;
}

bool is_slight(const Level& before, const Level& after, const Noise& noise) {
  return noise.is_relative && std::abs(after.value - before.value) < kSlightStep;
}

// In units of the noise.
double least_step(std::size_t points, const Level& before, const Level& after, const Noise& noise) {
  const double doublings = std::max(0.0, std::log2(static_cast<double>(points) / kShortSeries));
  if (is_slight(before, after, noise)) return kLeastStep + (kSlightStepPerDoubling * doublings);
  if (std::min(length(before), length(after)) < kLastingLevel) return kLeastStep + (kYoungStepPerDoubling * doublings);
  return kLeastStep;
}

// The evidence for a step, where 1 is just enough.
double strength(std::span<const double> x, const Level& before, const Level& after, const Noise& noise) {
  std::vector<double> distances;
  for (std::size_t i = before.end - std::min(length(before), kNeighbourhood); i < before.end; ++i)
    distances.push_back(std::abs(x[i] - before.value));
  for (std::size_t i = after.begin; i < after.begin + std::min(length(after), kNeighbourhood); ++i)
    distances.push_back(std::abs(x[i] - after.value));
  const double size = std::abs(after.value - before.value) / std::max(noise.sigma, sigma_of(std::move(distances)));
  const double error = std::sqrt(variance_of_mean(length(before), noise.correlation) +
                                 variance_of_mean(length(after), noise.correlation));
  const bool newest = after.begin + kShortestLevel == x.size();
  return std::min({size / least_step(x.size(), before, after, noise),
                   size / error / (newest ? kNewestStandardErrors : kLeastStandardErrors),
                   std::abs(after.value - before.value) / (kLeastDigits * noise.digit)});
}

void merge_weak_steps(std::span<const double> x, std::vector<Level>& levels, const Noise& noise) {
  std::vector<double> strengths;  // Of the step after each level.
  for (std::size_t i = 0; i + 1 < levels.size(); ++i) strengths.push_back(strength(x, levels[i], levels[i + 1], noise));
  while (!strengths.empty()) {
    const auto weakest = std::ranges::min_element(strengths);
    if (*weakest >= 1) return;
    const auto offset = weakest - strengths.begin();
    const auto i = static_cast<std::size_t>(offset);
    levels[i].end = levels[i + 1].end;
    levels[i].value = median_of(x, levels[i]);
    levels.erase(levels.begin() + offset + 1);
    strengths.erase(weakest);
    if (i > 0) strengths[i - 1] = strength(x, levels[i - 1], levels[i], noise);
    if (i < strengths.size()) strengths[i] = strength(x, levels[i], levels[i + 1], noise);
  }
}

bool is_brief(const Level& level, std::size_t points) {
  return static_cast<double>(length(level) + 1) <=
         std::min(kLongestEpisode, kEpisodeShare * static_cast<double>(points));
}

// Gives each episode's points to the nearer of its neighbours, shortest first. The first level is never one.
void absorb_episodes(std::size_t points, std::vector<Level>& levels) {
  const auto distance = [&](std::size_t a, std::size_t b) { return std::abs(levels[a].value - levels[b].value); };
  while (true) {
    std::size_t shortest = 0;
    for (std::size_t i = 1; i + 1 < levels.size(); ++i) {
      const bool is_episode =
          is_brief(levels[i], points) && std::min(distance(i, i - 1), distance(i, i + 1)) <= kLargestEpisode;
      if (is_episode && (shortest == 0 || length(levels[i]) < length(levels[shortest]))) shortest = i;
    }
    if (shortest == 0) return;
    if (distance(shortest, shortest - 1) <= distance(shortest, shortest + 1))
      levels[shortest - 1].end = levels[shortest].end;
    else
      levels[shortest + 1].begin = levels[shortest].begin;
    levels.erase(levels.begin() + static_cast<std::ptrdiff_t>(shortest));
  }
}

void merge_episodes(std::span<const double> x, std::vector<Level>& levels, const Noise& noise) {
  if (!noise.is_relative) return;
  const std::size_t count = levels.size();
  absorb_episodes(x.size(), levels);
  if (levels.size() < count) merge_weak_steps(x, levels, noise);
  // A slight step at the end can wait until it has outlasted an episode. A larger one is raised at once.
  if (levels.size() < 2 || !is_brief(levels.back(), x.size()) ||
      !is_slight(levels[levels.size() - 2], levels.back(), noise))
    return;
  levels.pop_back();
  levels.back().end = x.size();
}

}  // namespace

double median(std::span<const double> values) { return quantile({values.begin(), values.end()}, 0.5); }

double LevelFit::distance(double from, double to) const {
  return (logarithmic ? std::log(to / from) : to - from) / sigma;
}

LevelFit fit_levels(std::span<const double> values) {
  LevelFit fit;
  if (values.empty()) return fit;
  fit.logarithmic = std::ranges::all_of(values, [](double value) { return value > 0; });
  std::vector<double> x(values.begin(), values.end());
  if (fit.logarithmic) std::ranges::transform(x, x.begin(), [](double value) { return std::log(value); });

  // Rounding hides noise of up to about half a digit, so a run of equal values does not mean there is none.
  constexpr double kHiddenDigits = 0.4;
  const double digit = printed_digit(values) / (fit.logarithmic ? median(values) : 1);
  const double least_sigma = kHiddenDigits * digit;
  Noise noise{.sigma = std::max(least_sigma, first_sigma(x))};
  for (int round = 0; round < 2; ++round) {
    fit.levels = cheapest_levels(x, noise.sigma);
    noise = noise_around(x, fit.levels, least_sigma);
  }
  fit.sigma = noise.sigma;
  fit.digit = digit;
  noise.digit = digit;
  noise.is_relative = fit.logarithmic;
  fit.levels = without_short_levels(x, fit.levels);
  merge_weak_steps(x, fit.levels, noise);
  merge_episodes(x, fit.levels, noise);
  for (Level& level : fit.levels) level.value = median_of(values, level);
  return fit;
}

// Compares the mean logarithm of the differences between neighbours, before and after each point. On that scale a step
// or a spike adds little, and normal noise of any size has the same spread.
std::optional<std::size_t> start_of_quiet_end(std::span<const double> values, const LevelFit& fit) {
  constexpr std::size_t kShortestPart = 8;
  constexpr double kLeastRatio = 3;
  constexpr double kSpreadOfLogarithm = 1.11;  // The standard deviation of ln |N(0, 1)|.
  constexpr double kLeastEvidence = 6;         // In standard errors.
  if (values.size() <= 2 * kShortestPart) return std::nullopt;
  std::vector<double> differences;
  std::vector<double> sums{0};  // Of their logarithms, up to each point.
  for (std::size_t i = 1; i < values.size(); ++i) {
    differences.push_back(std::max(std::abs(fit.distance(values[i - 1], values[i])), fit.digit / fit.sigma));
    sums.push_back(sums.back() + std::log(differences.back()));
  }
  std::optional<std::size_t> start;
  double most_evidence = kLeastEvidence;
  for (std::size_t i = kShortestPart; i + kShortestPart < values.size(); ++i) {
    const auto before = static_cast<double>(i), after = static_cast<double>(values.size() - 1 - i);
    const double drop = (sums[i] / before) - ((sums.back() - sums[i]) / after);
    const double evidence = drop / (kSpreadOfLogarithm * std::sqrt((1 / before) + (1 / after)));
    if (drop < std::log(kLeastRatio) || evidence <= most_evidence) continue;
    most_evidence = evidence;
    start = i;
  }
  if (!start) return std::nullopt;
  // A series with two modes may rest in one for a while. Its small differences are then no smaller than before.
  constexpr double kSmall = 0.25;
  constexpr double kLeastRatioOfSmall = 2;
  const auto split = differences.begin() + static_cast<std::ptrdiff_t>(*start);
  const double drop = quantile({differences.begin(), split}, kSmall) / quantile({split, differences.end()}, kSmall);
  return drop >= kLeastRatioOfSmall ? start : std::nullopt;
}

}  // namespace tilecheck::history
