#include "history/detectors.h"

#include <algorithm>
#include <cmath>

#include "check/amount.h"

namespace tilecheck::history {
namespace {

// A jump is raised on its first night if it is this large, this far out, and beyond any spike seen before.
// A gain is in less of a hurry.
constexpr double kWorseJumpRatio = 1.25;
constexpr double kBetterJumpRatio = 1.5;
constexpr double kJumpSigmas = 20;
constexpr double kJumpOverPastSpikes = 3;

// Points that form no level are a step all the same if the last three or more are each this far out.
constexpr double kDepartureSigmas = 8;

// A regression that comes and goes follows a calm, and the next such calm ends it.
constexpr std::size_t kCalmPoints = 20;
constexpr std::size_t kLeastBursts = 3;
constexpr std::size_t kLeastBadPoints = 5;
constexpr double kLeastBadShare = 0.25;
constexpr std::size_t kSpikeMemory = 100;  // Points before it that tell how often the series spiked anyway.
constexpr double kOverPastSpikeRate = 4;

constexpr std::size_t kMostCreepPoints = 20;  // At each end of the series.
constexpr double kCreepStandardErrors = 5;

bool is_large(Better better, double from, double to) {
  const double ratio = loss(better, from, to) > 0 ? kWorseJumpRatio : kBetterJumpRatio;
  return std::max(std::abs(from), std::abs(to)) > ratio * std::min(std::abs(from), std::abs(to)) || from * to < 0;
}

// Whether two values are more than `sigmas` apart. On a logarithmic scale, one that is not positive always is.
bool is_beyond(const LevelFit& fit, double from, double to, double sigmas) {
  return (fit.logarithmic && (from <= 0 || to <= 0)) || std::abs(fit.distance(from, to)) > sigmas;
}

// Whether the points from `begin` on, however they scatter, all lie far on the worse side of the level before them.
std::optional<Change> departure_at(std::span<const double> values, std::size_t begin, const Policy& policy) {
  const auto past = values.first(begin), rest = values.subspan(begin);
  const LevelFit past_fit = fit_levels(past);
  const double level = past_fit.levels.back().value;
  const double best = policy.better == Better::kLower ? std::ranges::min(rest) : std::ranges::max(rest);
  const Change change{Change::Kind::kStep, begin, begin - 1, level, median(rest)};
  if (!regresses(policy, level, best)) return std::nullopt;
  if (count_reaching(past, change) >= kShortestLevel) return std::nullopt;  // The series has a second mode.
  const bool knows_noise = begin >= 2 * kShortestLevel;
  if (knows_noise && is_beyond(past_fit, level, best, kDepartureSigmas)) return change;
  // A short past says little about the noise, so the step must also be large, and either side may vouch for it.
  if (!is_large(policy.better, level, best)) return std::nullopt;
  if (begin > 1 && is_beyond(past_fit, level, best, kJumpSigmas)) return change;
  if (!knows_noise && is_beyond(fit_levels(rest), level, change.after, kDepartureSigmas)) return change;
  return std::nullopt;
}

// The bad points of a stretch, up to its first calm. A burst is one or more of them in a row.
struct Bursts {
  std::vector<double> bad;
  std::size_t count = 0;
  std::size_t longest_gap = 0;  // Between two bursts.
  std::size_t good_at_end = 0;
};

Bursts find_bursts(std::span<const double> values, const std::function<bool(double)>& is_bad, std::size_t calm) {
  Bursts bursts;
  for (const double value : values) {
    if (!is_bad(value)) {
      if (++bursts.good_at_end == calm) break;
      continue;
    }
    if (bursts.bad.empty() || bursts.good_at_end > 0) ++bursts.count;
    bursts.longest_gap = std::max(bursts.longest_gap, bursts.good_at_end);
    bursts.good_at_end = 0;
    bursts.bad.push_back(value);
  }
  return bursts;
}

std::optional<Change> intermittent_at(std::span<const double> values, std::size_t begin, const Policy& policy) {
  const auto past = values.first(begin).last(std::min(begin, kSpikeMemory)), rest = values.subspan(begin);
  const auto calm = past.last(std::min(begin, kCalmPoints));
  const double level = median(calm);
  const auto is_bad = [&](double value) {
    return is_large(policy.better, level, value) && regresses(policy, level, value);
  };
  if (!is_bad(rest.front()) || std::ranges::any_of(calm, is_bad)) return std::nullopt;

  const Bursts bursts = find_bursts(rest, is_bad, kCalmPoints);
  const bool has_ended = bursts.good_at_end >= std::clamp(2 * bursts.longest_gap, kShortestLevel, kCalmPoints);
  if (has_ended || bursts.count < kLeastBursts || bursts.bad.size() < kLeastBadPoints) return std::nullopt;
  const double share = static_cast<double>(bursts.bad.size()) / static_cast<double>(rest.size());
  const double past_rate =
      static_cast<double>(find_bursts(past, is_bad, kSpikeMemory).count) / static_cast<double>(past.size());
  if (share < std::max(kLeastBadShare, kOverPastSpikeRate * past_rate)) return std::nullopt;

  const double after = median(bursts.bad);
  if (!is_beyond(fit_levels(calm), level, after, kDepartureSigmas)) return std::nullopt;
  return Change{Change::Kind::kIntermittent, begin, begin - 1, level, after};
}

}  // namespace

double loss(Better better, double from, double to) {
  if (better == Better::kNeither) return 0;
  return better == Better::kLower ? to - from : from - to;
}

bool regresses(const Policy& policy, double from, double to) {
  const double lost = loss(policy.better, from, to), allowed = policy.tolerance(from);
  return lost > allowed && !nearly_equal(std::max(from, to), std::min(from, to) + allowed);
}

std::size_t count_reaching(std::span<const double> values, const Change& change) {
  constexpr double kMostOfTheWay = 0.8;
  return static_cast<std::size_t>(std::ranges::count_if(
      values, [&](double value) { return (value - change.before) / (change.after - change.before) > kMostOfTheWay; }));
}

std::optional<Change> find_jump(std::span<const double> values, std::size_t count, Better better) {
  if (values.size() <= count) return std::nullopt;
  const auto past = values.first(values.size() - count), newest = values.last(count);
  const auto all_large = [&](double from) {
    return std::ranges::all_of(
        newest, [&](double to) { return is_large(better, from, to) && (to > from) == (newest[0] > from); });
  };
  if (!all_large(past.back())) return std::nullopt;
  const LevelFit fit = fit_levels(past);
  const double level = fit.levels.back().value;
  double least = kJumpSigmas;
  for (const Level& each : fit.levels)
    for (std::size_t i = each.begin; i < each.end; ++i)
      least = std::max(least, kJumpOverPastSpikes * std::abs(fit.distance(each.value, past[i])));
  const auto is_far = [&](double to) { return is_beyond(fit, level, to, least); };
  if (!all_large(level) || !std::ranges::all_of(newest, is_far)) return std::nullopt;
  return Change{Change::Kind::kJump, past.size(), past.size() - 1, level, median(newest)};
}

std::optional<Change> find_creep(std::span<const double> values, const Policy& policy) {
  const std::size_t count = std::min(kMostCreepPoints, values.size() / 3);
  if (count < kShortestLevel) return std::nullopt;
  const double before = median(values.first(count)), after = median(values.last(count));
  if (std::abs(after - before) <= policy.creep * std::abs(before)) return std::nullopt;
  // The noise at each end, because over the whole series the creep itself would pass for noise.
  const auto noise = [](std::span<const double> end) {
    const LevelFit fit = fit_levels(end);
    return fit.sigma * (fit.logarithmic ? median(end) : 1);
  };
  const double error = std::hypot(noise(values.first(count)), noise(values.last(count))) / std::sqrt(count);
  if (std::abs(after - before) <= kCreepStandardErrors * error) return std::nullopt;
  return Change{Change::Kind::kCreep, values.size() - count, count / 2, before, after};
}

std::optional<Change> find_departure(std::span<const double> values, const LevelFit& fit, const Policy& policy) {
  if (policy.better == Better::kNeither || values.size() <= kShortestLevel) return std::nullopt;
  const double level = fit.levels.back().value;
  const auto is_far_worse = [&](double value) {
    return loss(policy.better, level, value) > 0 && std::abs(fit.distance(level, value)) > kDepartureSigmas;
  };
  double best = values.back();  // Of the points from `begin` on.
  for (std::size_t begin = values.size() - 1; begin > 0; --begin) {
    if (loss(policy.better, best, values[begin]) < 0) best = values[begin];
    const double previous = values[begin - 1];
    if (values.size() - begin < kShortestLevel || loss(policy.better, previous, best) <= 0) continue;
    const bool leaves_level = is_far_worse(best) && !is_far_worse(previous);
    if (!leaves_level && !is_large(policy.better, previous, best)) continue;
    if (const auto change = departure_at(values, begin, policy)) return change;
  }
  return std::nullopt;
}

std::optional<Change> find_intermittent(std::span<const double> values, const Policy& policy) {
  for (std::size_t begin = 2 * kShortestLevel; begin < values.size(); ++begin) {
    const double previous = values[begin - 1];
    if (loss(policy.better, previous, values[begin]) <= 0 || !is_large(policy.better, previous, values[begin]))
      continue;
    if (const auto change = intermittent_at(values, begin, policy)) return change;
  }
  return std::nullopt;
}

}  // namespace tilecheck::history
