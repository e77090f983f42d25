// What goes into the history: runs, each with results for some subjects.
#pragma once

#include <tilecheck/report_data.h>

#include "history/moment.h"

namespace tilecheck::history {

using Labels = std::map<std::string, std::string>;

Labels parse_labels(const std::vector<std::string>& entries, const std::string& where);  // Each is NAME=VALUE.
std::string format_labels(const Labels& labels);                                         // "board=a, os=5.10"

// What was measured. With a metric's name it is the key of a series.
struct Subject {
  std::string model;
  std::string device{};
  std::string config{};
  Labels tags{};

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

std::string to_string(const Subject& subject);  // "resnet50 [cv183x, board=a]"

// What a source said about a metric. The rest is worked out from its name, unit and values.
struct MetricTraits {
  std::string unit{};     // A base unit ("s", "B", "cycles", "FLOP", "fraction"), any other label, or empty.
  std::string figures{};  // "simulated", "measured", "counted", or empty if the source does not say.
  std::optional<Better> better{};
  std::optional<bool> exact{};
  bool minor = false;  // It restates another metric, so the gate judges it only when asked to.
};

// A failure is a result with no metric and no value.
struct Result {
  Subject subject;
  std::string metric{};
  MetricTraits traits{};
  std::optional<double> value{};
  std::string failure{};
};

struct Run {
  std::string source;            // The file that it came from.
  std::optional<Moment> time{};  // If absent, when it is stored.
  std::string commit{}, branch{};
  std::string sequence{};  // Tells apart runs that have the same results and neither commit nor time.
  Labels versions{};       // Of tools and SDKs.
  std::vector<Result> results{};
  std::string snapshot{};  // Of a report, to name the ops behind a change.

  // Converts to the base unit. With no unit, one at the end of the name counts, as in "latency_ms" or "Size (KiB)".
  Result& add(Subject subject, std::string metric, double value, std::string_view unit);
  void add_failure(Subject subject, std::string reason);
  // Leaves one result for each series: the median of its repeats. Throws InputError if their units differ.
  void combine_repeats();
};

// The stored name of a report's unit.
std::string stored_unit(const MetricInfo& metric);
// Everything that is known of a metric. `exact` is false where the source did not say.
MetricInfo describe_metric(const std::string& name, const MetricTraits& traits);

Better parse_better(std::string_view word, const std::string& where);

}  // namespace tilecheck::history
