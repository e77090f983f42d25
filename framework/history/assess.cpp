#include "history/assess.h"

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "history/levels.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kLookBack = 1000;  // Points searched for steps. Creep is measured over all of them.
constexpr double kLeastSigmas = 2;       // Levels nearer than this are the same.

// A jump is raised on its first night if it is this large, this far out, and beyond any spike seen before.
// A gain is in less of a hurry.
constexpr double kWorseJumpRatio = 1.25;
constexpr double kBetterJumpRatio = 1.5;
constexpr double kJumpSigmas = 20;
constexpr double kJumpOverPastSpikes = 3;

constexpr std::size_t kMostCreepPoints = 20;  // At each end of the series.
constexpr double kCreepStandardErrors = 5;

// Positive if `to` is the worse.
double loss(Better better, double from, double to) {
  return better == Better::kNeither ? 0 : better == Better::kLower ? to - from : from - to;
}

bool regresses(const Policy& policy, double from, double to) {
  const double lost = loss(policy.better, from, to), allowed = policy.tolerance(from);
  return lost > allowed && !nearly_equal(std::max(from, to), std::min(from, to) + allowed);
}

Change step_between(const Level& before, const Level& after) {
  return {.begin = after.begin, .reference = before.end - 1, .before = before.value, .after = after.value};
}

std::vector<Level> exact_levels(std::span<const double> values) {
  std::vector<Level> levels;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i == 0 || !nearly_equal(values[i], levels.back().value)) levels.push_back({i, i, values[i]});
    ++levels.back().end;
  }
  return levels;
}

// Against the best level and not the last one, so that small steps cannot add up unseen.
Assessment assess_levels(const std::vector<Level>& levels, const Policy& policy,
                         const std::function<bool(double, double)>& distinct) {
  Assessment result{.level = levels.back().value};
  if (levels.size() < 2) return result;
  result.latest = step_between(levels[levels.size() - 2], levels.back());
  std::size_t best = 0;
  for (std::size_t i = 1; i < levels.size(); ++i)
    if (loss(policy.better, levels[best].value, levels[i].value) <= 0) best = i;
  const auto is_bad = [&](const Level& level) {
    return regresses(policy, levels[best].value, level.value) && distinct(levels[best].value, level.value);
  };
  std::size_t first_bad = levels.size();
  while (is_bad(levels[first_bad - 1])) --first_bad;
  if (first_bad == levels.size()) return result;
  result.regression = step_between(levels[best], levels[first_bad]);
  result.regression->after = result.level;
  return result;
}

bool is_large(Better better, double from, double to) {
  const double ratio = loss(better, from, to) > 0 ? kWorseJumpRatio : kBetterJumpRatio;
  return std::max(std::abs(from), std::abs(to)) > ratio * std::min(std::abs(from), std::abs(to)) || from * to < 0;
}

// Whether the newest `count` points have all jumped away from the level before them.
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
  const auto is_far = [&](double to) {
    return (fit.logarithmic && to <= 0) || std::abs(fit.distance(level, to)) > least;
  };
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

Assessment assess_noisy(std::span<const double> values, const Policy& policy) {
  const std::size_t skipped = values.size() - std::min(values.size(), kLookBack);
  const auto recent = values.subspan(skipped);
  LevelFit fit = fit_levels(recent);
  for (Level& level : fit.levels) level = {level.begin + skipped, level.end + skipped, level.value};
  Assessment result = assess_levels(
      fit.levels, policy, [&](double from, double to) { return std::abs(fit.distance(from, to)) >= kLeastSigmas; });
  result.noise = fit.sigma * (fit.logarithmic ? result.level : 1);

  for (std::size_t count = kShortestLevel - 1; count > 0; --count) {
    auto jump = find_jump(recent, count, policy.better);
    if (!jump) continue;
    jump->begin += skipped;
    jump->reference += skipped;
    result.latest = jump;
    // A jump back from a regression ends it; any other is not yet trusted to be a gain.
    if (result.regression && loss(policy.better, result.regression->before, jump->after) < kLeastSigmas * result.noise)
      result.regression.reset();
    else if (result.regression)
      result.regression->after = jump->after;
    else if (regresses(policy, jump->before, jump->after))
      result.regression = jump;
    return result;
  }

  if (const auto creep = find_creep(values, policy)) {
    if (!result.latest) result.latest = creep;
    // A fix in the last few runs clears it before they are the most of the end.
    const double newest = fit.levels.back().begin > creep->begin ? result.level : creep->after;
    if (std::abs(newest - creep->before) <= policy.creep * std::abs(creep->before)) return result;
    if (!result.regression && regresses(policy, creep->before, creep->after) &&
        regresses(policy, creep->before, newest))
      result.regression = creep;
  }
  return result;
}

}  // namespace

Assessment assess(std::span<const double> values, const Policy& policy) {
  if (!policy.exact) return assess_noisy(values, policy);
  return assess_levels(exact_levels(values), policy, [](double, double) { return true; });
}

bool looks_exact(std::span<const double> values) {
  if (values.size() < 3 || std::ranges::any_of(values, [](double value) { return value != std::floor(value); }))
    return false;
  std::size_t repeats = 0, blips = 0;
  for (std::size_t i = 1; i + 1 < values.size(); ++i) {
    const double change = std::abs(values[i] - values[i - 1]);
    if (change == 0) ++repeats;
    if (change == 0 || values[i + 1] != values[i - 1]) continue;
    if (change == 1) return false;  // A rounded measurement that flickers.
    ++blips;
  }
  return 2 * repeats >= values.size() - 2 && 20 * blips <= values.size();
}

std::vector<Change> find_changes(std::span<const double> values, bool exact) {
  const std::vector<Level> levels = exact ? exact_levels(values) : fit_levels(values).levels;
  std::vector<Change> changes;
  for (std::size_t i = 1; i < levels.size(); ++i) changes.push_back(step_between(levels[i - 1], levels[i]));
  return changes;
}

std::vector<Alarm> replay(std::span<const double> values, Better better, std::optional<bool> exact) {
  constexpr std::size_t kWander = 5;  // How far later points may move the estimated start of one change.
  std::vector<Alarm> alarms;
  for (std::size_t night = 1; night < values.size(); ++night) {
    const auto past = values.first(night + 1);
    const Policy policy{.better = better, .exact = exact ? *exact : looks_exact(past)};
    const auto change = assess(past, policy).latest;
    if (!change) continue;
    const auto is_same = [&](const Alarm& alarm) {
      const Change& known = alarm.change;
      if ((known.after > known.before) != (change->after > change->before)) return false;
      if (change->kind == Change::Kind::kCreep) return true;
      const std::size_t apart = std::max(known.begin, change->begin) - std::min(known.begin, change->begin);
      return apart <= (policy.exact ? 0 : kWander);
    };
    if (std::ranges::none_of(alarms, is_same)) alarms.push_back({night, *change});
  }
  return alarms;
}

}  // namespace tilecheck::history
