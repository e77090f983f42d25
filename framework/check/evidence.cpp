#include "check/evidence.h"

#include <algorithm>
#include <array>

#include "check/verdict.h"
#include "core/format.h"
#include "core/problem.h"
#include "core/text.h"
#include "report/metrics.h"
#include "report/timeline/selection.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostWarningsListed = 5;
// Any real program has some of these, so a zero means that they were not recorded.
constexpr std::array<std::string_view, 9> kSignsOfWork{"ops.count",   "compute_sets.count", "kernels.count",
                                                       "steps.count", "operators.count",    "cycles.total",
                                                       "time.total",  "time.p90",           "time.p99"};
// Of a time, or of a mean over steps.
constexpr double kLeastFraction = 1e-12;

// Other filters choose among things that a report lists, such as steps, and refuse one that it lacks.
bool names_a_target(const Filter& filter) {
  constexpr std::array<std::string_view, 7> kKeys{"op", "module", "name", "type", "range", "kernel", "device"};
  return std::ranges::count(kKeys, filter.key) > 0;
}

bool model_had_type(const Report& report, const std::string& glob) {
  const auto& model = report.data().model;
  const auto matches = [&](const std::string& type) { return glob_matches(glob, type); };
  return model &&
         (std::ranges::any_of(model->op_types, matches) || std::ranges::any_of(model->ops, matches, &SourceOp::type));
}

bool is_place(const Filter& filter) { return (filter.key == "module" || filter.key == "op") && !filter.is_negated; }

// A pass quotes the name of each op that it removes.
bool was_compiled_away(const Compilation& compilation, const Filter& place) {
  const auto quotes_it = [&](const std::string& change) { return glob_matches("*'" + place.value + "'*", change); };
  return place.key == "op" && std::ranges::any_of(compilation.passes, [&](const PassRecord& pass) {
           return std::ranges::any_of(pass.changes, quotes_it);
         });
}

// What the filter could have matched.
std::vector<std::string> candidates_for(const Report& report, const Query& query, const Filter& filter) {
  std::vector<std::string> candidates;
  for (const Contribution& part : evaluate(report.data(), {query.metric}).parts) {
    const std::string& text = filter.key == "module" ? part.module : filter.key == "type" ? part.kind : part.name;
    if (!text.empty()) candidates.push_back(text);
  }
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  return candidates;
}

// Alone, an operator or a range may be the very thing that should be gone.
bool says_where_in_trace(const Query& query, const Filter& filter) {
  if (filter.is_negated) return false;
  if (filter.key == "op") return query.mentions("name");
  return filter.key == "range" && (query.mentions("name") || query.mentions("op") || query.metric == "copies.count");
}

[[noreturn]] void fail_nowhere_to_look(const Report& report, const Query& query, const Filter& place, std::string fix) {
  throw InputError({.where = to_string(query),
                    .what = str_cat(Absence{place}.describe(), " (", report.label(), "), so there is nowhere to look"),
                    .fix = std::move(fix)});
}

void require_places_in_trace(const Report& report, const Timeline& timeline, const Query& query) {
  Query anywhere = query;
  std::erase_if(anywhere.filters, [&](const Filter& filter) { return says_where_in_trace(query, filter); });
  for (const Filter& filter : query.filters) {
    if (!says_where_in_trace(query, filter) || has_place(timeline, filter)) continue;
    if (evaluate(report.data(), anywhere, Detail::kValue).value == 0) return;
    fail_nowhere_to_look(report, query, filter, suggest(filter.value, place_names(timeline, filter)));
  }
}

}  // namespace

bool is_rule_on_loss(const Rule& rule) { return rule.query.metric == kLossMetric; }

std::string describe_loss(const Report& report) {
  const double losses = count_losses(report);
  if (losses == 0) return "";
  std::string text =
      str_cat("the figures (", report.label(), ") are partial: trace.skipped is ", format_number(losses));
  const std::vector<std::string>& warnings = report.data().warnings;
  for (std::size_t i = 0; i < std::min(warnings.size(), kMostWarningsListed); ++i) text += "\n  " + warnings[i];
  return text;
}

void require_whole_evidence(const Report& report, const std::vector<Rule>& rules) {
  const std::string loss = describe_loss(report);
  const auto allows_loss = [&](const Rule& rule) {
    const bool is_limit = rule.comparison == Comparison::kAtMost || rule.comparison == Comparison::kLess ||
                          rule.comparison == Comparison::kEqual;
    return is_rule_on_loss(rule) && is_limit && rule.query.filters.empty() && !rule.uses_baseline() &&
           judge(rule, report).passed;
  };
  if (loss.empty() || std::ranges::any_of(rules, allows_loss)) return;
  throw InputError({.what = loss,
                    .fix = str_cat("record the trace again, or allow the loss with the rule trace.skipped <= ",
                                   format_exact(count_losses(report)))});
}

void require_whole_baseline(const Report& baseline, const std::vector<Rule>& rules) {
  try {
    require_whole_evidence(baseline, rules);
  } catch (const InputError& error) {
    throw InputError(inside("the baseline", error.problem()));
  }
}

void require_whole_baseline(const Snapshot& baseline, const std::vector<Rule>& rules) {
  require_whole_baseline(Report({.device = baseline.device, .metrics = {{kLossMetric, baseline.losses}}}), rules);
}

std::string Absence::describe() const {
  return filter ? str_cat("Nothing matches ", filter->key, "=", filter->value) : "None was recorded";
}

std::optional<Absence> find_absence(const Report& report, const Query& query) {
  const bool is_count = query.metric.ends_with(".count") && is_built_in_metric(query.metric);
  const double least = query.metric.starts_with("time.") || query.filter("per") ? kLeastFraction : 1;
  const auto is_zero = [&](std::vector<Filter> filters) {
    return evaluate(report.data(), {query.metric, std::move(filters)}, Detail::kValue).value == 0;
  };
  const bool shows_work = std::ranges::count(kSignsOfWork, query.metric) > 0;
  if (shows_work && (is_count || query.filters.empty()) && is_zero({})) return Absence{.least = least};
  if (!is_count) return std::nullopt;
  for (const Filter& filter : query.filters) {
    const bool model_had_it = filter.key == "type" && model_had_type(report, filter.value);
    if (names_a_target(filter) && !filter.is_negated && !model_had_it && is_zero({filter}))
      return Absence{filter, least};
  }
  return std::nullopt;
}

void require_exclusions_to_match(const Report& report, const Query& query) {
  for (const Filter& filter : query.filters) {
    if (!filter.is_negated || !names_a_target(filter) || filter.key == "type") continue;
    const Measurement excluded = evaluate(report.data(), {query.metric, {{filter.key, filter.value}}});
    if (excluded.value == 0 && excluded.parts.empty())
      throw InputError({.where = to_string(query),
                        .what = str_cat(filter.key, "!=", filter.value, " leaves nothing out (", report.label(), ")"),
                        .fix = suggest(filter.value, candidates_for(report, query, filter))});
  }
}

void require_places_to_exist(const Report& report, const Query& query) {
  const ReportData& data = report.data();
  if (!query.metric.ends_with(".count")) return;
  if (data.timeline) return require_places_in_trace(report, *data.timeline, query);
  if (!data.compilation || data.compilation->ops.empty()) return;
  Query anywhere = query;
  if (std::erase_if(anywhere.filters, is_place) == 0) return;
  const std::optional<std::string> pass{query.filter("after")};
  const bool asks_for_the_place = query.metric == "ops.count" && anywhere.filters.size() == (pass ? 1U : 0U);
  if (asks_for_the_place || evaluate(data, anywhere, Detail::kValue).value == 0) return;
  for (const Filter& filter : query.filters) {
    if (!is_place(filter) || was_compiled_away(*data.compilation, filter)) continue;
    Query there{"ops.count", {filter}};
    if (pass) there.filters.push_back({"after", *pass});
    if (evaluate(data, there, Detail::kValue).value > 0) continue;
    fail_nowhere_to_look(report, query, filter,
                         str_cat("to ask that it be gone, write ", to_string(there), " == 0; otherwise ",
                                 suggest(filter.value, candidates_for(report, there, filter))));
  }
}

void refuse_absence(const Report& report, const Query& query, const Absence& absence) {
  const std::string otherwise = absence.filter
                                    ? suggest(absence.filter->value, candidates_for(report, query, *absence.filter))
                                    : "check that the file has what the rule is about";
  throw InputError({.where = to_string(query),
                    .what = str_cat(absence.describe(), " (", report.label(), "), so there is nothing to limit"),
                    .fix = "to ask that there be none, write == 0; otherwise " + otherwise});
}

}  // namespace tilecheck
