#include "history/run.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "core/text.h"
#include "history/levels.h"
#include "history/pattern.h"

namespace tilecheck::history {
namespace {

std::string_view unit_in_name(std::string_view name) {
  if (name.ends_with(')') || name.ends_with(']')) {
    const std::size_t open = name.find_last_of("([");
    if (open != std::string_view::npos && name.find('=', open) == std::string_view::npos)
      return trim(name.substr(open + 1, name.size() - open - 2));
  }
  const std::string_view last = name.substr(name.find_last_of("_ ") + 1);  // The whole name, if it is one word.
  const bool misleading = last == "min" || last == "b" || to_lower(name).find("per_") != std::string::npos;
  return find_unit(last) && !misleading ? last : std::string_view();
}

// The base unit, and the value in it. "3 GB/s" becomes 3e9 "B/s", and "5 ns/iter" 5e-9 "s".
std::pair<std::string, double> in_base_unit(double value, std::string_view unit) {
  const std::size_t slash = std::min(unit.find('/'), unit.size());
  const auto scale = find_unit(trim(unit.substr(0, slash)));
  if (!scale) return {std::string(unit), value};
  const std::string_view per = scale->unit == Unit::kSeconds ? "" : unit.substr(slash);
  return {str_cat(stored_unit({.unit = scale->unit}), per), scale->to_base(value)};
}

bool sounds_like_a_gain(const std::string& text) {
  static const Pattern gain(
      R"((?i)(?<![a-z])(fps|ips|qps|[gt]ops|throughput|bandwidth|bw|accuracy|speedup|score|utili[sz]ation|efficiency))"
      R"((?![a-z])|(/|per[ _])(s|sec|second)$)",
      "the direction pattern");
  return gain.search(text).has_value();
}

}  // namespace

Labels parse_labels(const std::vector<std::string>& entries, const std::string& where) {
  Labels labels;
  for (const std::string_view entry : entries) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos || trim(entry.substr(0, equals)).empty())
      throw InputError({.where = where, .what = "expected NAME=VALUE, found " + quote(entry)});
    labels[std::string(trim(entry.substr(0, equals)))] = trim(entry.substr(equals + 1));
  }
  return labels;
}

std::string format_labels(const Labels& labels) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : labels) entries.push_back(str_cat(name, "=", value));
  return join(entries, ", ");
}

std::string to_string(const Subject& subject) {
  std::vector<std::string> details{subject.device, subject.config, format_labels(subject.tags)};
  std::erase(details, "");
  return details.empty() ? subject.model : str_cat(subject.model, " [", join(details, ", "), "]");
}

Result& Run::add(Subject subject, std::string metric, double value, std::string_view unit) {
  auto [base_unit, base_value] = in_base_unit(value, unit.empty() ? unit_in_name(metric) : trim(unit));
  if (!std::isfinite(base_value))
    throw InputError({.where = source, .what = str_cat(metric, " of ", subject.model, " is not a finite number")});
  results.push_back({std::move(subject), std::move(metric), {.unit = std::move(base_unit)}, base_value});
  return results.back();
}

void Run::add_failure(Subject subject, std::string reason) {
  results.push_back({.subject = std::move(subject), .failure = std::move(reason)});
}

void Run::combine_repeats() {
  const auto key = [](const Result& result) { return std::tie(result.subject, result.metric); };
  std::ranges::stable_sort(results, {}, key);
  std::vector<Result> combined;
  for (auto first = results.begin(), next = first; first != results.end(); first = next) {
    std::vector<double> values;
    for (; next != results.end() && key(*next) == key(*first); ++next) {
      if (next->traits.unit != first->traits.unit)
        throw InputError({.where = source,
                          .what = str_cat(first->metric, " of ", first->subject.model, " is given in ",
                                          quote(first->traits.unit), " and in ", quote(next->traits.unit)),
                          .fix = "give each quantity a metric of its own"});
      if (next->value) values.push_back(*next->value);
    }
    combined.push_back(std::move(*first));
    if (!values.empty()) combined.back().value = median(values);
  }
  results = std::move(combined);
}

std::string stored_unit(const MetricInfo& metric) {
  return metric.unit == Unit::kFraction ? "fraction" : base_unit_name(metric);
}

MetricInfo describe_metric(const std::string& name, const MetricTraits& traits) {
  MetricInfo metric{
      .name = name, .unit = Unit::kOther, .unit_label = traits.unit, .exact = traits.exact.value_or(false)};
  for (const Unit unit : {Unit::kCount, Unit::kBytes, Unit::kCycles, Unit::kSeconds, Unit::kFlops, Unit::kFraction})
    if (stored_unit({.unit = unit}) == traits.unit) {
      metric.unit = unit;
      metric.unit_label.clear();
    }
  const bool is_cost = metric.unit == Unit::kSeconds || metric.unit == Unit::kCycles;
  const bool is_gain = !is_cost && (sounds_like_a_gain(name) || sounds_like_a_gain(traits.unit));
  metric.better = traits.better.value_or(is_gain ? Better::kHigher : Better::kLower);
  return metric;
}

Better parse_better(std::string_view word, const std::string& where) {
  const std::string lower = to_lower(trim(word));
  if (lower == "lower" || lower == "smaller") return Better::kLower;
  if (lower == "higher" || lower == "bigger") return Better::kHigher;
  if (lower == "neither") return Better::kNeither;
  throw InputError(
      {.where = where, .what = quote(word) + " is not a direction", .fix = "write lower, higher or neither"});
}

}  // namespace tilecheck::history
