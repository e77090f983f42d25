#include "check/verdict.h"

#include <algorithm>
#include <cmath>

#include "check/diff.h"
#include "check/evidence.h"
#include "check/noise.h"
#include "core/format.h"
#include "core/problem.h"
#include "core/text.h"
#include "report/metrics.h"
#include "report/output_metrics.h"

namespace tilecheck {
namespace {

// Noise of more than this share of the baseline excuses nothing.
constexpr double kMostNoiseExcused = 0.1;

// The limit that a rule comes to, in base units.
struct Limit {
  double value = 0;
  double band = 0;
  std::optional<double> noise;  // How far two runs of the same program might differ.
};

Limit limit_of(const Rule& rule, const MetricInfo& metric, double baseline) {
  const std::string where = quote(rule.text);
  const double base = rule.amount ? rule.amount->require_in_units_of(metric, where) : rule.factor * baseline;
  const auto size_of = [&](const Margin& margin) {
    return std::max(std::abs(base) * margin.percent / 100, margin.amount.require_in_units_of(metric, where));
  };
  Limit limit{.value = base, .band = rule.band ? size_of(*rule.band) : 0};
  for (const Rule::Offset& offset : rule.offsets) limit.value += offset.sign * size_of(offset.margin);
  return limit;
}

bool at_most(double a, double b) { return a <= b || nearly_equal(a, b); }

// Noise gives a loose comparison the benefit of the doubt. A strict one claims a difference, and has to beat it.
bool holds(Comparison comparison, double value, const Limit& limit) {
  const double slack = limit.band + limit.noise.value_or(0);
  const bool not_above = at_most(value, limit.value + slack);
  const bool not_below = at_most(limit.value - slack, value);
  switch (comparison) {
    case Comparison::kAtMost: return not_above;
    case Comparison::kAtLeast: return not_below;
    case Comparison::kEqual: return not_above && not_below;
    case Comparison::kNotEqual: return !not_above || !not_below;
    case Comparison::kLess: return !not_below;
    case Comparison::kGreater: return !not_above;
  }
  return false;
}

// "baseline + 1%" with < is a budget like any other; only a limit at or beyond the baseline claims a gain.
Comparison effective_comparison(const Rule& rule, const Limit& limit, double baseline) {
  if (!limit.noise) return rule.comparison;
  if (rule.comparison == Comparison::kLess && limit.value > baseline) return Comparison::kAtMost;
  return rule.comparison == Comparison::kGreater && limit.value < baseline ? Comparison::kAtLeast : rule.comparison;
}

std::string limit_clause(Comparison comparison, const Measurement& found, const Limit& limit) {
  const bool two_sided = comparison == Comparison::kEqual || comparison == Comparison::kNotEqual;
  const std::string target = str_cat(
      comparison == Comparison::kEqual                                           ? "the expected "
      : two_sided                                                                ? "the excluded "
      : comparison == Comparison::kGreater || comparison == Comparison::kAtLeast ? "the minimum of "
                                                                                 : "the limit of ",
      format_value(limit.value, found.metric), limit.band > 0 ? " +- " + format_value(limit.band, found.metric) : "");
  if (nearly_equal(found.value, limit.value)) return (two_sided ? "which is " : "exactly at ") + target;
  return str_cat(format_difference(std::abs(found.value - limit.value), found.metric),
                 found.value > limit.value ? " over " : " under ", target);
}

std::string noise_sentence(const Limit& limit, const Measurement& found, const SnapshotMetric& before) {
  if (found.metric.exact || is_output_metric(found.metric.name)) return "";
  if (!limit.noise) return str_cat(" Noise is not allowed for: that takes ", kFewestSamples, " samples on each side.");
  return str_cat(" Noise could explain ", format_value(*limit.noise, found.metric), " (", found.samples.size(),
                 " samples against ", before.samples.size(), ").");
}

std::string note_on_short_tail(const Rule& rule, const Measurement& found) {
  const std::size_t needed = samples_to_show_tail(rule.query.metric);
  if (found.samples.empty() || found.samples.size() >= needed) return "";
  return str_cat(" It rests on ", plural(found.samples.size(), "sample"),
                 ", and may be too low: this percentile takes ", needed, ".");
}

// A count of something that is nowhere can only answer whether there is any.
std::string note_on_absence(const Rule& rule, const Report& report, const Measurement& found, const Limit& limit,
                            double baseline) {
  const auto absent = found.value == 0 ? find_absence(report, rule.query) : std::nullopt;
  const bool matched_nothing = found.value == 0 && found.parts.empty() && !rule.query.filters.empty();
  if (!absent) return matched_nothing && rule.query.metric.ends_with(".count") ? " Nothing matches the filters." : "";
  const bool asks_if_any = holds(rule.comparison, 0, limit) != holds(rule.comparison, absent->least, limit);
  // Types come from a fixed list, so one that the baseline had was spelt right. Names can change with an export.
  const bool is_type = absent->is_of_type();
  const bool is_name = absent->filter && !is_type;
  const bool is_answer = rule.uses_baseline() ? (asks_if_any && !is_name) || (is_type && baseline > 0) : asks_if_any;
  if (!is_answer) refuse_absence(report, rule.query, *absent);
  if (holds(rule.comparison, 0, limit)) require_places_to_exist(report, rule.query);
  return " " + absent->describe() + ".";
}

// The true figure may be anything below an upper bound.
void refuse_minimum_of_bound(const Rule& rule, const Report& report, const Measurement& found, const Limit& limit) {
  const bool is_minimum = rule.comparison == Comparison::kAtLeast || rule.comparison == Comparison::kGreater;
  const bool could_fail = is_minimum ? !holds(rule.comparison, 0, limit)
                                     : rule.comparison == Comparison::kNotEqual && limit.value < found.value;
  if (!found.at_most || !could_fail) return;
  throw InputError({.what = figure_clause(rule.query, found, report) + ", which cannot show that it " +
                            (is_minimum ? "reaches a minimum" : "is never a smaller amount"),
                    .fix = "select ops whose sizes do not depend on data, or pin the bound with =="});
}

void refuse_percentage_without_sign(const Rule& rule, const MetricInfo& metric) {
  if (metric.unit != Unit::kFraction || !is_built_in_metric(metric.name) || !rule.amount) return;
  if (!rule.amount->unit.empty() || rule.amount->number < 2) return;
  throw InputError({.where = quote(rule.text),
                    .what = metric.name + " is a fraction, so a plain 1 is already 100%",
                    .fix = str_cat("write ", format_exact(rule.amount->number), "%")});
}

Verdict judge_against_amount(const Rule& rule, const Report& report, const Measurement& found) {
  const Limit limit = limit_of(rule, found.metric, 0);
  const bool passed = holds(rule.comparison, found.value, limit);
  if (passed) refuse_minimum_of_bound(rule, report, found, limit);
  if (passed) refuse_percentage_without_sign(rule, found.metric);
  return {passed, describe_against_limit(rule, report, found) + (passed ? "" : explain(found))};
}

// Much noise would excuse any slowdown. The rule must then hold even if all of the noise is against it.
void refuse_if_too_noisy(const Rule& rule, const Measurement& found, const SnapshotMetric& before, Limit limit,
                         double noise) {
  if (noise <= kMostNoiseExcused * std::abs(before.value)) return;
  limit.noise.reset();
  if (holds(rule.comparison, found.value - noise, limit) && holds(rule.comparison, found.value + noise, limit)) return;
  throw InputError({.where = to_string(rule.query),
                    .what = str_cat("too noisy to judge: it is ", format_value(found.value, found.metric),
                                    " and the baseline ", format_value(before.value, found.metric),
                                    ", but noise could explain ", format_value(noise, found.metric), " (",
                                    found.samples.size(), " samples against ", before.samples.size(), ")"),
                    .fix = "take more samples with --repeat N, or measure on a quieter machine"});
}

// Its device or its target, if that is not the report's.
std::string what_else_it_is_of(const Snapshot& baseline, const Report& report) {
  if (device_label(baseline.device) != device_label(report.data().device)) return device_label(baseline.device);
  return baseline.target == target_label(report) ? "" : baseline.target;
}

std::string sizes_text(const std::map<std::string, Shape>& sizes) {
  std::vector<std::string> options;
  for (const auto& [option, shape] : sizes) options.push_back(str_cat(option, "=", join(shape, "x")));
  return join(options, ", ");
}

// Sizes that were given another way, as by --shape in place of --dim, cannot be compared and so may be smaller too.
bool may_be_smaller(const std::map<std::string, Shape>& now, const std::map<std::string, Shape>& before) {
  const bool has_new_option = std::ranges::any_of(now, [&](const auto& size) { return !before.contains(size.first); });
  return std::ranges::any_of(before, [&](const auto& size) {
    const auto same = now.find(size.first);
    return same == now.end() ? has_new_option : !std::ranges::equal(same->second, size.second, std::greater_equal());
  });
}

// A smaller input makes a model cheaper, and would hide any regression.
void refuse_smaller_sizes(const Rule& rule, const Report& report, const Snapshot& baseline) {
  const std::map<std::string, Shape> sizes = given_sizes(report);
  if (!may_be_smaller(sizes, baseline.sizes)) return;
  throw InputError(
      {.where = to_string(rule.query),
       .what = str_cat("the baseline is of ", sizes_text(baseline.sizes), ", and the report of ", sizes_text(sizes)),
       .fix = "give the baseline's sizes, or record it again with --accept"});
}

Verdict judge_against_baseline(const Rule& rule, const Report& report, const Measurement& found,
                               const Snapshot* baseline) {
  const std::string query = to_string(rule.query);
  const SnapshotMetric* before = baseline != nullptr ? baseline->find(query) : nullptr;
  Limit limit = limit_of(rule, found.metric, before != nullptr ? before->value : 0);
  if (before == nullptr)
    return {false, str_cat(figure_clause(rule.query, found, report), ", but there is no baseline for it.\n")};
  if (base_unit_name(before->info) != base_unit_name(found.metric))
    throw InputError({.where = query,
                      .what = str_cat("the baseline is in ", quote(base_unit_name(before->info)), " and the report in ",
                                      quote(base_unit_name(found.metric))),
                      .fix = "record the baseline again"});
  if (const std::int64_t ranks = count_ranks(report); baseline->ranks != 0 && ranks != 0 && ranks != baseline->ranks)
    throw InputError(
        {.where = query,
         .what = str_cat("the baseline is of ", plural(baseline->ranks, "rank"), " and the trace of ", ranks),
         .fix = "give the same ranks on both sides, or record the baseline again"});
  if (!before->samples.empty() && found.samples.empty() && found.metric.exact)
    throw InputError({.where = query,
                      .what = "the baseline was timed, but the report has only an estimate",
                      .fix = "run the model, as with --repeat N"});
  double noise = 0;
  // What a model computes hardly depends on the machine.
  if ((!found.metric.exact || !before->info.exact) && !is_output_metric(rule.query.metric)) {
    if (const std::string mismatch = hardware_mismatch(baseline->device, report.data().device); !mismatch.empty())
      throw InputError({.where = query,
                        .what = "measurements from different hardware cannot be compared: " + mismatch,
                        .fix = "record the baseline on this hardware"});
    noise = noise_between(found.samples, before->samples, rule.query.metric);
    if (std::min(found.samples.size(), before->samples.size()) >= kFewestSamples) limit.noise = noise;
  }

  const bool passed = holds(effective_comparison(rule, limit, before->value), found.value, limit);
  if (passed) refuse_if_too_noisy(rule, found, *before, limit, noise);
  const bool asks_for_a_change =
      !holds(rule.comparison, before->value, limit) && !nearly_equal(limit.value, before->value);
  const bool is_same_count = rule.query.metric.ends_with(".count") && nearly_equal(found.value, before->value);
  if (passed && !asks_for_a_change && !is_same_count) refuse_smaller_sizes(rule, report, *baseline);
  const bool moved = !at_most(std::abs(found.value - before->value), limit.noise.value_or(0)) &&
                     !nearly_equal(found.value, before->value);
  const std::string other_device = what_else_it_is_of(*baseline, report);
  std::string message = str_cat(
      figure_clause(rule.query, found, report), ", ", limit_clause(rule.comparison, found, limit), ". The baseline",
      other_device.empty() ? "" : " (" + other_device + ")", " is ", format_value(before->value, found.metric));
  if (!nearly_equal(found.value, before->value))
    message += " (" + format_change(before->value, found.value, found.metric) + ")";
  message +=
      "." + noise_sentence(limit, found, *before) + note_on_absence(rule, report, found, limit, before->value) + "\n";
  if (!passed) {
    const Diff diff = diff_snapshots(*baseline, take_snapshot(report, {query}));
    message += version_change(diff.before, diff.after);
    if (rule.query.filters.empty())
      for (const std::string& line : structural_changes(diff)) message += line + "\n";
    const std::string cause = blame(diff.metrics.at(0));
    // Memory is blamed on ops, so its tensors are worth listing as well.
    message +=
        cause +
        (cause.empty() || query.starts_with("memory.") || is_output_metric(rule.query.metric) ? explain(found) : "");
  }
  return {passed, message, passed && moved};
}

}  // namespace

std::string figure_clause(const Query& query, const Measurement& found, const Report& report) {
  return str_cat(query, " is ", format_measurement(found), found.place.empty() ? "" : " ", found.place, " (",
                 report.label(), ")");
}

std::string describe_against_limit(const Rule& rule, const Report& report, const Measurement& found) {
  const Limit limit = limit_of(rule, found.metric, 0);
  return str_cat(figure_clause(rule.query, found, report), ", ", limit_clause(rule.comparison, found, limit), ".",
                 note_on_absence(rule, report, found, limit, 0), note_on_short_tail(rule, found), "\n");
}

Verdict judge(const Rule& rule, const Report& report, const Snapshot* baseline) {
  try {
    const Measurement found = evaluate(report.data(), rule.query);
    if (std::isnan(found.value))
      return {false, str_cat(figure_clause(rule.query, found, report), ".\n", explain(found))};
    if (rule.comparison == Comparison::kAtLeast || rule.comparison == Comparison::kGreater)
      require_exclusions_to_match(report, rule.query);
    return rule.uses_baseline() ? judge_against_baseline(rule, report, found, baseline)
                                : judge_against_amount(rule, report, found);
  } catch (const InputError& error) {
    if (rule.where.empty()) throw;
    throw InputError(inside(rule.where, error.problem()));
  }
}

Verdict judge(const Rule& rule, const Report& report, const Report& baseline, SmallerSizes smaller) {
  if (!rule.uses_baseline()) return judge(rule, report);
  judge(rule, report);  // A fault of the rule or the report is not to be blamed on the baseline.
  Snapshot before;
  try {
    before = take_snapshot(baseline, {to_string(rule.query)});
  } catch (const InputError& error) {
    throw InputError(inside("the baseline", error.problem()));
  }
  if (smaller == SmallerSizes::kAllowed) before.sizes.clear();
  return judge(rule, report, &before);
}

Verdict judge_metrics_kept(const Report& report, const Snapshot& baseline) {
  std::vector<std::string> lost;
  for (const SnapshotMetric& metric : baseline.metrics) {
    try {
      if (std::isnan(report.metric(metric.info.name))) lost.push_back(metric.info.name);
    } catch (const InputError&) {
      lost.push_back(metric.info.name);
    }
  }
  if (lost.empty()) return {true, str_cat("The report (", report.label(), ") has every metric of the baseline.\n")};
  return {false, str_cat("The report (", report.label(), ") lacks what the baseline has: ", join(lost, ", "),
                         ".\nIf that is intended, record the baseline again, or write rules that mention it.\n")};
}

std::vector<Rule> default_baseline_rules(const Report& report, const Snapshot& baseline) {
  std::vector<Rule> rules;
  const Snapshot now = take_snapshot(report, Coverage::kBrief);
  MetricValues shared = now.totals();
  std::erase_if(shared, [&](const auto& total) { return baseline.find(total.first) == nullptr; });
  for (const SnapshotMetric& metric : now.metrics) {
    const MetricInfo& info = metric.info;
    if (!shared.contains(info.name) || !is_leading(info.name, shared) || info.better == Better::kNeither) continue;
    const bool lower = info.better == Better::kLower;
    const std::string margin =
        info.name == kCosineMetric ? fmt::format("{:.2g}", noise_of_cosine(baseline.find(info.name)->value)) : "5%";
    rules.push_back(Rule::parse(str_cat(info.name, lower ? " <= baseline" : " >= baseline",
                                        info.exact ? "" : str_cat(lower ? " + " : " - ", margin))));
  }
  return rules;
}

}  // namespace tilecheck
