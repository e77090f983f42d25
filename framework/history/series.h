// What comes out of the history: series of points, in the order of their runs.
#pragma once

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
  std::uint32_t run = 0;  // Index into History::runs.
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

struct History {
  std::vector<StoredRun> runs;  // Oldest first, without the dropped ones.
  std::vector<Series> series;   // By subject, then metric.
};

// Which part of a history to look at. Empty fields select everything; all but `branch` and `commit` are globs.
struct Selection {
  std::string model{}, metric{}, device{};
  Labels tags{};
  std::string branch{};  // Empty for that of the newest run.
  std::string commit{};  // Or its start. Later runs are left out.

  bool has_place(const Subject& subject) const;  // Device and tags.
  bool has(const Series& series) const;
};

bool is_commit(const StoredRun& run, std::string_view commit_or_start);

// Keeps one line of development on the selected devices and tags: the branch's runs, after those of the main branch
// (the one with most runs) that came before them. Throws InputError if the selection matches nothing.
History narrow(History history, const Selection& selection);

std::vector<double> values_of(const std::vector<Point>& points);

}  // namespace tilecheck::history
