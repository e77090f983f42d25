// What a metric's name and unit say about it: its base unit, and which way is better.
#pragma once

#include <tilecheck/report_data.h>

namespace tilecheck::history {

// What a source said about a metric. The rest is worked out from its name, unit and values.
struct MetricTraits {
  std::string unit{};     // A base unit ("s", "B", "cycles", "FLOP", "fraction"), any other label, or empty.
  std::string figures{};  // "simulated", "measured", "counted", or empty if the source does not say.
  std::optional<Better> better{};
  std::optional<bool> exact{};
  bool minor = false;  // It restates another metric, so the gate judges it only when asked to.
  // Where the first release misread a rate's unit, what it stored: "FLOP" for GFLOPS. Its series carry on.
  std::string former_unit{};
};

struct BaseValue {
  double value = 0;
  std::string unit{};
  std::string former_unit{};
};

// "3 GB/s" becomes 3e9 "B/s", and "5 ns/iter" 5e-9 "s". With no unit, one at the end of the metric's name counts.
BaseValue in_base_unit(std::string_view metric, double value, std::string_view unit);
// As in "latency_ms" or "Size (KiB)". Empty if there is none.
std::string_view unit_in_name(std::string_view name);

// The stored name of a report's unit.
std::string stored_unit(const MetricInfo& metric);
// Everything that is known of a metric. `exact` is false where the source did not say.
MetricInfo describe_metric(const std::string& name, const MetricTraits& traits);

Better parse_better(std::string_view word, const std::string& where);
std::string direction_word(Better better);  // "lower", "higher" or "neither"

}  // namespace tilecheck::history
