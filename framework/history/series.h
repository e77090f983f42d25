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

// A subject's failures belong to every choice of metric.
bool selects(const Selection& selection, const Series& series);
// Throws InputError, with what was probably meant, if no series is selected.
void require_match(const StoredHistory& history, const Selection& selection);

bool is_commit(const StoredRun& run, std::string_view commit_or_start);

// Each branch that has a run, the main one first. A run that named none is on the branch "".
std::vector<std::string> branches_of(const StoredHistory& history);

// Keeps one line of development on the selected devices and tags: the branch's runs, after those of the main branch
// that came before them. Throws InputError if the selection matches nothing.
StoredHistory narrow(StoredHistory history, const Selection& selection);
// The same for the whole of one branch, which may be "".
StoredHistory narrow_to_branch(StoredHistory history, const std::string& branch);

std::vector<double> values_of(const std::vector<Point>& points);

}  // namespace tilecheck::history
