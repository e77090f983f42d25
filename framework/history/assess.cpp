#include "history/assess.h"

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "history/detectors.h"
#include "history/levels.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kLookBack = 1000;  // Points searched for steps at one time.
constexpr double kLeastSigmas = 2;       // Levels nearer than this are the same.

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

// Whether a quarter of the values lie at each end of a change, so that the series has long switched between the two.
bool is_between_modes(std::span<const double> values, const Change& change) {
  constexpr double kNear = 0.05;  // Of the change.
  const double reach = kNear * std::abs(change.after - change.before);
  const auto count_near = [&](double mode) {
    return std::ranges::count_if(values, [&](double value) { return std::abs(value - mode) < reach; });
  };
  return 4 * std::min(count_near(change.before), count_near(change.after)) >= std::ssize(values);
}

void shift_indexes(Assessment& assessment, std::size_t offset) {
  for (std::optional<Change>* change : {&assessment.latest, &assessment.regression}) {
    if (!*change) continue;
    (*change)->begin += offset;
    (*change)->reference += offset;
  }
}

void apply_jump(Assessment& result, const Change& jump, const Policy& policy) {
  result.latest = jump;
  // A jump back from a regression ends it; any other is not yet trusted to be a gain.
  if (result.regression && loss(policy.better, result.regression->before, jump.after) < kLeastSigmas * result.noise)
    result.regression.reset();
  else if (result.regression)
    result.regression->after = jump.after;
  else if (regresses(policy, jump.before, jump.after))
    result.regression = jump;
}

struct StepSearch {
  Assessment assessment;
  std::size_t level_begin = 0;  // Of the newest level.
  bool has_jumped = false;
};

StepSearch search_steps(std::span<const double> values, const Policy& policy) {
  const LevelFit fit = fit_levels(values);
  const auto are_distinct = [&](double from, double to) { return std::abs(fit.distance(from, to)) >= kLeastSigmas; };
  StepSearch search{assess_levels(fit.levels, policy, are_distinct), fit.levels.back().begin};
  Assessment& result = search.assessment;
  result.noise = fit.sigma * (fit.logarithmic ? result.level : 1);

  if (const auto departure = result.regression ? std::nullopt : find_departure(values, fit, policy)) {
    result.regression = departure;
    if (!result.latest || result.latest->begin < departure->begin) result.latest = departure;
  }
  for (std::size_t count = kShortestLevel - 1; count > 0 && !search.has_jumped; --count) {
    const auto jump = find_jump(values, count, policy.better);
    if (jump) apply_jump(result, *jump, policy);
    search.has_jumped = jump.has_value();
  }

  const auto quiet = result.regression ? std::nullopt : start_of_quiet_end(values, fit);
  if (!quiet) return search;
  StepSearch of_end = search_steps(values.subspan(*quiet), policy);
  shift_indexes(of_end.assessment, *quiet);
  of_end.level_begin += *quiet;
  const std::optional<Change>& latest = of_end.assessment.latest;
  const auto earlier = values.first(*quiet);
  // A jump is also held against the spikes of the whole series.
  if (latest && of_end.has_jumped && count_reaching(earlier, *latest) > 0) return search;
  if (latest && is_between_modes(earlier, *latest)) return search;
  if (latest) return of_end;
  result.level = of_end.assessment.level;
  result.noise = of_end.assessment.noise;
  return search;
}

Assessment assess_noisy(std::span<const double> values, const Policy& policy) {
  const std::size_t skipped = values.size() - std::min(values.size(), kLookBack);
  auto [result, level_begin, has_jumped] = search_steps(values.subspan(skipped), policy);
  shift_indexes(result, skipped);
  if (const auto intermittent = result.regression ? std::nullopt : find_intermittent(values, policy)) {
    result.regression = intermittent;
    result.latest = intermittent;
    return result;
  }
  const auto creep = has_jumped ? std::nullopt : find_creep(values, policy);
  if (!creep) return result;
  if (!result.latest) result.latest = creep;
  // A fix in the last few runs clears it before they are the most of the end.
  const double newest = level_begin + skipped > creep->begin ? result.level : creep->after;
  if (std::abs(newest - creep->before) <= policy.creep * std::abs(creep->before)) return result;
  if (!result.regression && regresses(policy, creep->before, creep->after) && regresses(policy, creep->before, newest))
    result.regression = creep;
  return result;
}

// A step for the worse that is too old for the newest search to see, and was never undone. `recent` is that search's
// result. The stretches overlap by half, so that each step lies well inside one.
std::optional<Change> find_old_regression(std::span<const double> values, const Assessment& recent,
                                          const Policy& policy) {
  const Policy any_step{.better = policy.better};  // The tolerance applies to their sum.
  const auto is_still_worse = [&](const Change& step, double level, double noise) {
    return loss(policy.better, step.before, level) > kLeastSigmas * noise;
  };
  std::optional<Change> standing;
  for (std::size_t begin = 0; begin + kLookBack < values.size(); begin += kLookBack / 2) {
    Assessment old = search_steps(values.subspan(begin, kLookBack), any_step).assessment;
    shift_indexes(old, begin);
    if (standing && !is_still_worse(*standing, old.level, old.noise)) standing.reset();
    if (!old.regression || old.regression->kind != Change::Kind::kStep) continue;
    if (!standing || loss(policy.better, old.regression->before, standing->before) > kLeastSigmas * old.noise)
      standing = old.regression;
  }
  const bool has_jumped = recent.latest && recent.latest->kind == Change::Kind::kJump;
  const double now = has_jumped ? recent.latest->after : recent.level;
  if (!standing || !is_still_worse(*standing, now, recent.noise) || !regresses(policy, standing->before, now))
    return std::nullopt;
  standing->after = now;
  return standing;
}

// The steps that the noise of the whole shows, and those that show only against the noise of its quiet end.
std::vector<Level> noisy_levels(std::span<const double> values) {
  const LevelFit fit = fit_levels(values);
  const auto quiet = start_of_quiet_end(values, fit);
  if (!quiet) return fit.levels;
  const std::vector<Level> of_end = noisy_levels(values.subspan(*quiet));
  if (of_end.size() == 1) return fit.levels;
  std::vector<Level> levels = fit.levels;
  const std::size_t first_step = *quiet + of_end[1].begin;
  std::erase_if(levels, [&](const Level& level) { return level.begin + kShortestLevel > first_step; });
  levels.back().end = first_step;
  levels.back().value = levels.back().begin + kShortestLevel > *quiet
                            ? of_end.front().value
                            : median(values.subspan(levels.back().begin, first_step - levels.back().begin));
  for (std::size_t i = 1; i < of_end.size(); ++i)
    levels.push_back({*quiet + of_end[i].begin, *quiet + of_end[i].end, of_end[i].value});
  return levels;
}

Assessment assess_recent(std::span<const double> values, const Policy& policy) {
  if (!policy.exact) return assess_noisy(values, policy);
  return assess_levels(exact_levels(values), policy, [](double, double) { return true; });
}

}  // namespace

Assessment assess(std::span<const double> values, const Policy& policy) {
  Assessment result = assess_recent(values, policy);
  if (!policy.exact && !result.regression) result.regression = find_old_regression(values, result, policy);
  return result;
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
  const std::vector<Level> levels = exact ? exact_levels(values) : noisy_levels(values);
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
    const auto change = assess_recent(past, policy).latest;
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
