// Numbers with units as people write them ("560 KiB", "40k", "3 ms"), and margins made of them.
#pragma once

#include <tilecheck/report_data.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

// A unit that tilecheck knows, and how many base units it holds.
struct UnitScale {
  Unit unit = Unit::kCount;
  double times = 1;
  double divided_by = 1;  // Apart from `times`, because 3 / 1000 is nearer to 0.003 than 3 * 0.001 is.
  double to_base(double number) const { return number * times / divided_by; }
};

std::optional<UnitScale> find_unit(std::string_view word);
std::string base_unit_name(const MetricInfo& metric);  // "B", "cycles", "s", "mJ"; "" for a plain number.

// What it is worth is known only beside a metric, which may have a unit of its own.
struct Amount {
  double number = 0;  // With any multiplier (k, M, G, T) applied.
  std::string unit{};

  // In the metric's base unit, or nothing if the units do not agree. A bare number is in base units.
  std::optional<double> in_units_of(const MetricInfo& metric) const;
  // The same, or an InputError.
  double require_in_units_of(const MetricInfo& metric, const std::string& where) const;
};

// Reads the amount that starts `text`, and removes it from there.
std::optional<Amount> take_amount(std::string_view& text);

// A share of some base, an amount, or the larger of the two: "2%", "30 cycles", "max(2%, 30)".
struct Margin {
  double percent = 0;
  Amount amount{};
};

std::optional<Margin> take_margin(std::string_view& text);

// How far the metrics that match a glob may move.
struct MetricTolerance {
  std::string metrics = "*";
  Margin margin{};

  static MetricTolerance parse(std::string_view text);  // "2%", "cycles.*=max(2%, 30)"
  // An amount with a unit suits only the metrics in that unit.
  bool applies_to(const MetricInfo& metric) const;
};

// In base units. The last tolerance that applies counts; with none it is zero.
double allowance(const std::vector<MetricTolerance>& tolerances, const MetricInfo& metric, double base);
// Throws InputError for a tolerance that applies to none of the metrics, as it is probably misspelt.
void require_all_apply(const std::vector<MetricTolerance>& tolerances, const std::vector<MetricInfo>& metrics);

// Whether two figures differ by no more than the rounding of the arithmetic that made them.
bool nearly_equal(double a, double b);

// Removes leading spaces, and then `token` if it comes next, in any letter case.
bool take_token(std::string_view& text, std::string_view token);

}  // namespace tilecheck
