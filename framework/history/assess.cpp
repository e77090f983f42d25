#include "history/assess.h"

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "history/levels.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kLookBack = 1000;  // Points searched for steps at one time.
constexpr double kLeastSigmas = 2;       // Levels nearer than this are the same.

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

// Positive if `to` is the worse.
double loss(Better better, double from, double to) {
  if (better == Better::kNeither) return 0;
  return better == Better::kLower ? to - from : from - to;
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

// How many of the values lie most of the way to where a change went, or beyond.
std::size_t count_reaching(std::span<const double> values, const Change& change) {
  constexpr double kMostOfTheWay = 0.8;
  return static_cast<std::size_t>(std::ranges::count_if(
      values, [&](double value) { return (value - change.before) / (change.after - change.before) > kMostOfTheWay; }));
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
  const auto is_beyond = [](const LevelFit& fit, double from, double to, double sigmas) {
    return (fit.logarithmic && (from <= 0 || to <= 0)) || std::abs(fit.distance(from, to)) > sigmas;
  };
  const bool knows_noise = begin >= 2 * kShortestLevel;
  if (knows_noise && is_beyond(past_fit, level, best, kDepartureSigmas)) return change;
  // A short past says little about the noise, so the step must also be large, and either side may vouch for it.
  if (!is_large(policy.better, level, best)) return std::nullopt;
  if (begin > 1 && is_beyond(past_fit, level, best, kJumpSigmas)) return change;
  if (!knows_noise && is_beyond(fit_levels(rest), level, change.after, kDepartureSigmas)) return change;
  return std::nullopt;
}

// The fit takes too short a level for spikes. So it misses a series that left its level in its first runs, and one
// that left it without settling on another.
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
  const LevelFit fit = fit_levels(calm);
  const bool is_far = (fit.logarithmic && after <= 0) || std::abs(fit.distance(level, after)) > kDepartureSigmas;
  if (!is_far) return std::nullopt;
  return Change{Change::Kind::kIntermittent, begin, begin - 1, level, after};
}

// A fit of the whole takes a regression that shows in only some of the runs for noise.
std::optional<Change> find_intermittent(std::span<const double> values, const Policy& policy) {
  for (std::size_t begin = 2 * kShortestLevel; begin < values.size(); ++begin) {
    const double previous = values[begin - 1];
    if (loss(policy.better, previous, values[begin]) <= 0 || !is_large(policy.better, previous, values[begin]))
      continue;
    if (const auto change = intermittent_at(values, begin, policy)) return change;
  }
  return std::nullopt;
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
