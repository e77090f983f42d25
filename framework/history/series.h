// What comes out of the history: series of points, in the order of their runs.
#pragma once

#include <tilecheck/history.h>

#include "history/run.h"

namespace tilecheck::history {

struct StoredRun {
  std::int64_t id = 0;
  Moment time;
  std::string commit, branch, source;
  Labels versions;
  std::int64_t snapshot = 0;  // Zero if it has none.
  std::int64_t report = 0;    // Zero unless the whole of it was kept.
};

// What `history accept` decided about a point. These are bits, so that merging two files is an OR.
enum Mark : std::uint8_t {
  kStartsLevel = 1,  // The gate looks no further back.
  kDropped = 2,      // A bad measurement.
  kRetired = 4,      // No later result is expected.
};

struct Point {
  std::uint32_t run = 0;  // Index into StoredHistory::runs.
  std::uint8_t marks = 0;
  double value = 0;
};

struct Series {
  std::int64_t id = 0;
  Subject subject;
  std::string metric;  // Empty for the series of a subject's failures, whose points have no value.
  MetricTraits traits;
  std::vector<Point> points;
  std::map<std::uint32_t, std::string> failures;  // By run.

  bool is_failures() const { return metric.empty(); }
  std::vector<Point> kept_points() const;  // Without the dropped ones.
  // With `exact` worked out from the values where the source did not say.
  MetricInfo info() const;
};

struct StoredHistory {
  std::vector<StoredRun> runs;  // Oldest first, without the dropped ones.
  std::vector<Series> series;   // By subject, then metric.
};

using Selection = HistorySelection;

bool selects_place(const Selection& selection, const Subject& subject);  // By device and tags.
// A subject's failures belong to every choice of metric.
bool selects(const Selection& selection, const Series& series);
// The same, but a series that only restates another has to be asked for by its metric.
bool selects_leading(const Selection& selection, const Series& series);
// Throws InputError, with what was probably meant, if no series is selected.
void require_match(const std::vector<Series>& all, const Selection& selection);

std::vector<double> values_of(const std::vector<Point>& points);

}  // namespace tilecheck::history
