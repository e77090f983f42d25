#include <tilecheck/judge.h>

#include <algorithm>
#include <cmath>

#include "check/evidence.h"
#include "check/verdict.h"
#include "core/closeness.h"
#include "core/text.h"
#include "report/metrics.h"
#include "report/summary.h"

namespace tilecheck {
namespace {

// Beyond any figure, and within the range in which a double holds every whole number.
constexpr double kFar = 4e15;

// A test such as GoogleMock's Le() does not give up its bound, so that is found by bisection: the accepted value
// nearest to the refused one. There is none for a test that accepts neither extreme, such as Eq().
std::optional<double> nearest_accepted(const std::function<bool(double)>& accepts, double refused, bool whole) {
  if (accepts(-kFar) == accepts(kFar)) return std::nullopt;
  double accepted = accepts(-kFar) ? -kFar : kFar;
  for (;;) {
    const double half = (accepted + refused) / 2, middle = whole ? std::floor(half) : half;
    if (middle == accepted || middle == refused) break;
    (accepts(middle) ? accepted : refused) = middle;
  }
  return std::isnormal(accepted) ? accepted : 0;
}

Verdict judge_all(const std::vector<Rule>& rules, const Report& report, const Report* baseline) {
  if (!std::ranges::all_of(rules, is_rule_on_loss)) require_whole_evidence(report, rules);
  if (baseline != nullptr) require_whole_baseline(*baseline, rules);
  Verdict all{.passed = true};
  for (const Rule& rule : rules) {
    const Verdict verdict =
        baseline != nullptr ? judge(rule, report, *baseline, SmallerSizes::kAllowed) : judge(rule, report);
    all = {all.passed && verdict.passed, all.message + verdict.message, all.notable || verdict.notable};
  }
  return all;
}

}  // namespace

struct Rules::Parsed {
  std::vector<Rule> rules;
};

Rules::Rules(const std::vector<std::string>& rules) {
  if (rules.empty()) throw InputError({.what = "there are no rules", .fix = "give at least one"});
  Parsed parsed;
  for (const std::string& text : rules) parsed.rules.push_back(Rule::parse(text));
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

std::string Rules::text() const {
  std::vector<std::string> texts;
  for (const Rule& rule : parsed_->rules) texts.push_back(rule.text);
  return join(texts, " and ");
}

bool Rules::uses_baseline() const { return std::ranges::any_of(parsed_->rules, &Rule::uses_baseline); }

Verdict Rules::judge(const Report& report) const {
  if (uses_baseline()) throw InputError({quote(text()), "there is no baseline", "give the report to compare with"});
  return judge_all(parsed_->rules, report, nullptr);
}

Verdict Rules::judge(const Report& report, const Report& baseline) const {
  return judge_all(parsed_->rules, report, &baseline);
}

Verdict judge_metric(const Report& report, const std::string& query, const std::function<bool(double)>& accepts,
                     bool whole) {
  Rule rule{.query = parse_query(query)};
  if (!is_rule_on_loss(rule)) require_whole_evidence(report);
  const Measurement found = evaluate(report.data(), rule.query);
  if (std::isnan(found.value)) return {false, str_cat(figure_clause(rule.query, found, report), ".\n", explain(found))};
  const bool passed = accepts(found.value);
  if (const auto absent = find_absence(report, rule.query); absent && accepts(0) == accepts(absent->least))
    refuse_absence(report, rule.query, *absent);
  if (passed && found.value == 0) require_places_to_exist(report, rule.query);
  // A test of a minimum is held to the same evidence as a rule.
  if (passed && !accepts(0) && accepts(kFar) && found.value > 0)
    judge(Rule::parse(str_cat(rule.query, " > 0")), report);
  const auto limit = passed ? std::nullopt : nearest_accepted(accepts, found.value, whole);
  if (!limit) return {passed, str_cat(figure_clause(rule.query, found, report), ".\n", explain(found))};
  rule.comparison = *limit < found.value ? Comparison::kAtMost : Comparison::kAtLeast;
  rule.amount = Amount{*limit};
  return {false, describe_against_limit(rule, report, found) + explain(found)};
}

Verdict judge_fit(const Report& report) {
  if (!knows_capacity(report))
    throw InputError({.what = str_cat("the report (", report.label(), ") has no capacity to fit in"),
                      .fix = "use a device that models memory; a test can start with TILECHECK_REQUIRE(kTileModel)"});
  if (report.fits() && !report.data().unbounded.empty())
    throw InputError({.what = "it is not known whether the model fits: " + report.data().unbounded});
  if (report.fits()) return {true, str_cat("Nothing is over capacity (", report.label(), ").\n")};
  return {false, describe_out_of_memory(report)};
}

Verdict judge_tensor(const Tensor& actual, const Tensor& expected, Tolerance tolerance) {
  const auto found = difference(actual, expected, {tolerance.relative, tolerance.absolute, true});
  return {!found, found.value_or("every element agrees") + "."};
}

}  // namespace tilecheck
