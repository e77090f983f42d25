#include "check/amount.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"

namespace tilecheck {
namespace {

struct NamedUnit {
  std::string_view names;  // In lower case.
  UnitScale scale;
};

constexpr double kKi = 1024;
constexpr std::array<NamedUnit, 21> kUnits{{
    {"b byte bytes", {Unit::kBytes}},
    {"kb", {Unit::kBytes, 1e3}},
    {"mb", {Unit::kBytes, 1e6}},
    {"gb", {Unit::kBytes, 1e9}},
    {"tb", {Unit::kBytes, 1e12}},
    {"kib", {Unit::kBytes, kKi}},
    {"mib", {Unit::kBytes, kKi* kKi}},
    {"gib", {Unit::kBytes, kKi* kKi* kKi}},
    {"tib", {Unit::kBytes, kKi* kKi* kKi* kKi}},
    {"cycle cycles", {Unit::kCycles}},
    {"ns nsec nanoseconds", {Unit::kSeconds, 1, 1e9}},
    {"us \u00b5s \u03bcs usec microseconds", {Unit::kSeconds, 1, 1e6}},
    {"ms msec milliseconds", {Unit::kSeconds, 1, 1e3}},
    {"s sec second seconds", {Unit::kSeconds}},
    {"min minutes", {Unit::kSeconds, 60}},
    {"flop flops", {Unit::kFlops}},
    {"kflop kflops", {Unit::kFlops, 1e3}},
    {"mflop mflops", {Unit::kFlops, 1e6}},
    {"gflop gflops", {Unit::kFlops, 1e9}},
    {"tflop tflops", {Unit::kFlops, 1e12}},
    {"% percent", {Unit::kFraction, 1, 100}},
}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

void skip_spaces(std::string_view& text) { text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t"))); }

// Digits may be grouped with '_', or with ',' in threes, which is how tilecheck prints them.
std::optional<double> take_number(std::string_view& text) {
  const auto digit_at = [&](std::size_t i) { return i < text.size() && is_digit(text[i]); };
  std::string digits;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const bool whole_part = !digits.empty() && !digits.starts_with('0') && digits.find('.') == std::string::npos;
    const bool thousands = c == ',' && whole_part && digit_at(at + 1) && digit_at(at + 2) && digit_at(at + 3);
    if ((c == '_' && at > 0 && digit_at(at + 1)) || (thousands && !digit_at(at + 4))) continue;
    const bool exponent = (c == 'e' || c == 'E') && at > 0 &&
                          (digit_at(at + 1) || (digit_at(at + 2) && (text[at + 1] == '-' || text[at + 1] == '+')));
    const bool sign = (c == '-' || c == '+') && (at == 0 || text[at - 1] == 'e' || text[at - 1] == 'E');
    if (!is_digit(c) && c != '.' && !exponent && !sign) break;
    digits += c;
  }
  const auto number = parse_number(digits);
  if (number) text.remove_prefix(at);
  return number;
}

std::string_view take_word(std::string_view& text) {
  skip_spaces(text);
  if (text.empty() || is_digit(text[0]) || text[0] == '.') return {};
  const std::size_t end = std::min(text.find_first_of(" \t+-*,()<>=!#"), text.find("\u00b1"));
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(word.size());
  return word;
}

std::optional<double> multiplier_of(std::string_view word) {
  if (word == "k" || word == "K") return 1e3;
  if (word == "M") return 1e6;
  if (word == "G") return 1e9;
  return word == "T" ? std::optional(1e12) : std::nullopt;
}

std::string example_units(const MetricInfo& metric) {
  switch (metric.unit) {
    case Unit::kBytes: return "B, kB, MB, GB, KiB, MiB or GiB";
    case Unit::kSeconds: return "ns, us, ms or s";
    case Unit::kFraction: return "% or a plain fraction";
    default:
      return str_cat(base_unit_name(metric), base_unit_name(metric).empty() ? "" : " or ",
                     "a plain number, with k, M or G if you like");
  }
}

}  // namespace

std::optional<UnitScale> find_unit(std::string_view word) {
  const std::string lower = to_lower(word);
  for (const NamedUnit& unit : kUnits)
    for (const std::string_view name : split(unit.names, ' '))
      if (name == lower) return unit.scale;
  return std::nullopt;
}

std::string base_unit_name(const MetricInfo& metric) {
  switch (metric.unit) {
    case Unit::kBytes: return "B";
    case Unit::kCycles: return "cycles";
    case Unit::kSeconds: return "s";
    case Unit::kFlops: return "FLOP";
    default: return metric.unit_label;
  }
}

std::optional<double> Amount::in_units_of(const MetricInfo& metric) const {
  if (unit.empty() || unit == metric.unit_label) return number;
  const auto scale = find_unit(unit);
  if (!scale) return std::nullopt;
  if (scale->unit == metric.unit) return scale->to_base(number);
  const auto own = find_unit(metric.unit_label);  // A declared metric may count in, say, "ms".
  return own && own->unit == scale->unit ? std::optional(scale->to_base(number) / own->to_base(1)) : std::nullopt;
}

double Amount::require_in_units_of(const MetricInfo& metric, const std::string& where) const {
  if (const auto value = in_units_of(metric)) return *value;
  throw InputError({.where = where,
                    .what = quote(unit) + " is not a unit of " + metric.name,
                    .fix = "use " + example_units(metric)});
}

std::optional<Amount> take_amount(std::string_view& text) {
  skip_spaces(text);
  const auto number = take_number(text);
  if (!number) return std::nullopt;
  Amount amount{.number = *number, .unit = std::string(take_word(text))};
  if (const auto multiplier = multiplier_of(amount.unit))
    amount = {*number * *multiplier, std::string(take_word(text))};
  return std::isfinite(amount.number) ? std::optional(amount) : std::nullopt;
}

std::optional<Margin> take_margin(std::string_view& text) {
  Margin margin;
  const auto take_part = [&] {
    const auto amount = take_amount(text);
    if (!amount || amount->number < 0) return false;
    if (amount->unit != "%") return margin.amount.number == 0 && (margin.amount = *amount, true);
    margin.percent = std::max(margin.percent, amount->number);
    return true;
  };
  const bool read = take_token(text, "max") ? take_token(text, "(") && take_part() && take_token(text, ",") &&
                                                  take_part() && take_token(text, ")")
                                            : take_part();
  return read ? std::optional(margin) : std::nullopt;
}

MetricTolerance MetricTolerance::parse(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  std::string_view rest = equals == std::string_view::npos ? text : text.substr(equals + 1);
  const auto margin = take_margin(rest);
  if (!margin || !trim(rest).empty())
    throw InputError(
        {.what = quote(text) + " is not a tolerance", .fix = "write one such as 2%, 4 KiB or cycles.*=max(2%, 30)"});
  return {equals == std::string_view::npos ? "*" : std::string(trim(text.substr(0, equals))), *margin};
}

bool MetricTolerance::applies_to(const MetricInfo& metric) const {
  return (metrics == metric.name || glob_matches(metrics, metric.name)) && margin.amount.in_units_of(metric);
}

double allowance(const std::vector<MetricTolerance>& tolerances, const MetricInfo& metric, double base) {
  double allowed = 0;
  for (const MetricTolerance& tolerance : tolerances)
    if (tolerance.applies_to(metric))
      allowed = std::max(std::abs(base) * tolerance.margin.percent / 100, *tolerance.margin.amount.in_units_of(metric));
  return allowed;
}

void require_all_apply(const std::vector<MetricTolerance>& tolerances, const std::vector<MetricInfo>& metrics) {
  for (const MetricTolerance& tolerance : tolerances) {
    if (std::ranges::any_of(metrics, [&](const MetricInfo& metric) { return tolerance.applies_to(metric); })) continue;
    std::vector<std::string> names;
    for (const MetricInfo& metric : metrics) {
      if (glob_matches(tolerance.metrics, metric.name))
        tolerance.margin.amount.require_in_units_of(metric, "the tolerance for " + tolerance.metrics);
      if (std::ranges::find(names, metric.name) == names.end()) names.push_back(metric.name);
    }
    throw InputError({.what = "the tolerance for " + quote(tolerance.metrics) + " matches no metric",
                      .fix = suggest(tolerance.metrics, names)});
  }
}

bool nearly_equal(double a, double b) { return std::abs(a - b) <= 4e-15 * std::max(std::abs(a), std::abs(b)); }

bool take_token(std::string_view& text, std::string_view token) {
  skip_spaces(text);
  if (!equals_ignoring_case(text.substr(0, token.size()), token)) return false;
  text.remove_prefix(token.size());
  return true;
}

}  // namespace tilecheck
