// What goes into the history: runs, each with results for some subjects.
#pragma once

#include <tilecheck/report_data.h>

#include "history/metric_traits.h"
#include "history/moment.h"

namespace tilecheck::history {

using Labels = std::map<std::string, std::string>;

std::string format_labels(const Labels& labels);  // "board=a, os=5.10"

// What was measured. With a metric's name it is the key of a series.
struct Subject {
  std::string model;
  std::string device{};
  std::string config{};
  Labels tags{};

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

std::string to_string(const Subject& subject);  // "resnet50 [cv183x, board=a]"

// How many ranks a trace of several held. Its totals fall when one goes missing, so this must fail instead.
inline constexpr const char* kRanksMetric = "trace.ranks";

// A failure is a result with no metric and no value.
struct Result {
  Subject subject;
  std::string metric{};
  MetricTraits traits{};
  std::optional<double> value{};
  std::string failure{};
};

// A whole report, as compressed CBOR.
struct PackedReport {
  std::string digest;
  std::int64_t size = 0;  // Of the CBOR.
  std::string deflated;
};

struct Run {
  std::string source;            // The file that it came from.
  std::optional<Moment> time{};  // If absent, when it is stored.
  std::string commit{}, branch{};
  std::string sequence{};  // Tells apart runs that have the same results and neither commit nor time.
  Labels versions{};       // Of tools and SDKs.
  std::vector<Result> results{};
  std::string snapshot{};                // Of a report, to name the ops behind a change.
  std::optional<PackedReport> report{};  // If it is to be kept.
  std::vector<std::string> notes{};      // For the user, and not stored.

  // Converts to the base unit. With no unit, one at the end of the name counts, as in "latency_ms" or "Size (KiB)".
  Result& add(Subject subject, std::string metric, double value, std::string_view unit);
  void add_failure(Subject subject, std::string reason);
  void note(std::string text);  // Once, however often it is said.
  // The second benchmark of one name gets the metric "NAME #2", and so on, so that none hides another.
  void tell_apart(Result& result, int ordinal);
  std::size_t count_series() const;
  // Leaves one result for each series: the median of its repeats. Throws InputError if their units differ.
  void combine_repeats();
};

}  // namespace tilecheck::history
