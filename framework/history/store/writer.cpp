#include "history/store/writer.h"

#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "history/store/rows.h"

namespace tilecheck::history {

Writer::Writer(Connection& connection)
    : connection_(connection),
      series_(connection),
      runs_(connection,
            "INSERT INTO runs (id, digest, microseconds, commit_id, branch, source, versions, snapshot) VALUES"),
      points_(connection, "INSERT INTO points (run, series, value, marks, failure) VALUES",
              "ON CONFLICT (run, series) DO UPDATE SET marks = points.marks | excluded.marks "
              "WHERE excluded.marks <> 0"),
      last_run_(connection.integer("SELECT max(id) FROM runs")) {}

void Writer::add(const std::vector<Run>& runs) {
  std::vector<std::string> digests;
  std::set<std::string> models;
  for (const Run& run : runs) {
    digests.push_back(digest_of(run));
    for (const Result& result : run.results) models.insert(result.subject.model);
  }
  look_up_runs(digests);
  series_.look_up(models);

  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    const bool is_new = !known_runs_.contains(digests[i]);
    const StoredRun stored{0, run.time.value_or(next_moment()), run.commit, run.branch, run.source, run.versions};
    KnownRun& known = is_new ? insert_run(digests[i], stored, run.snapshot) : known_runs_.at(digests[i]);
    if (run.report && !known.has_report) keep_report(known, *run.report);
    // Traits are taken even from a known run: that is how a wrong direction is put right.
    for (const Result& result : run.results) {
      const std::int64_t series = series_.id_of(result.subject, result.metric, result.traits, run.source);
      if (is_new) add_point({known.id, series, result.value, 0, result.failure});
    }
  }
}

void Writer::merge(const Reader& other) {
  const std::vector<RunRow> rows = other.run_rows();
  std::vector<std::string> digests;
  std::ranges::transform(rows, std::back_inserter(digests), &RunRow::digest);
  look_up_runs(digests);
  std::unordered_map<std::int64_t, std::int64_t> own_run, own_series;
  Ids their_runs, their_series;
  for (const RunRow& row : rows) own_run[their_runs.emplace_back(row.run.id)] = merge_run(row, other);

  std::vector<Series> all = other.series();
  std::ranges::sort(all, {}, &Series::id);
  std::set<std::string> models;
  for (const Series& series : all) models.insert(series.subject.model);
  series_.look_up(models);
  for (const Series& series : all)
    own_series[their_series.emplace_back(series.id)] =
        series_.id_of(series.subject, series.metric, series.traits, other.name());

  other.visit_points(their_runs, their_series, [&](const PointRow& point) {
    add_point({own_run.at(point.run), own_series.at(point.series), point.value, point.marks, point.failure});
  });
  points_.send();  // The next history may have the same points, and one statement may not change a row twice.
}

std::int64_t Writer::finish() {
  series_.store_changes();
  runs_.send();
  points_.send();
  return new_runs_;
}

void Writer::look_up_runs(const std::vector<std::string>& digests) {
  query_each(connection_, "SELECT digest, id, report FROM runs WHERE digest", digests,
             [&](const Row& row) { known_runs_[row.text(0)] = {row.integer(1), !row.is_null(2)}; });
}

Writer::KnownRun& Writer::insert_run(const std::string& digest, const StoredRun& run, const std::string& snapshot) {
  const SqlValue snapshot_id =
      snapshot.empty() ? Null() : SqlValue(content_id("snapshots", digest_of(snapshot), {snapshot}));
  runs_.add({++last_run_, digest, run.time.microseconds, run.commit, run.branch, run.source,
             encode_labels(run.versions), snapshot_id});
  ++new_runs_;
  return known_runs_[digest] = {last_run_};
}

void Writer::keep_report(KnownRun& run, const PackedReport& report) {
  const std::int64_t id = content_id("reports", report.digest, {report.size, Blob{report.deflated}});
  runs_.send();
  connection_.execute("UPDATE runs SET report = ? WHERE id = ?", {id, run.id});
  run.has_report = true;
}

// A table of content has each once, in rows that start with a number and a digest.
std::int64_t Writer::content_id(const std::string& table, const std::string& digest, SqlValues content) {
  if (const std::int64_t id = connection_.integer(str_cat("SELECT id FROM ", table, " WHERE digest = ?"), {digest}))
    return id;
  const std::int64_t id = connection_.integer("SELECT max(id) FROM " + table) + 1;
  content.insert(content.begin(), {id, digest});
  Batch row(connection_, str_cat("INSERT INTO ", table, " VALUES"));
  row.add(std::move(content));
  row.send();
  return id;
}

std::int64_t Writer::merge_run(const RunRow& row, const Reader& other) {
  const StoredRun& run = row.run;
  KnownRun& known = known_runs_.contains(row.digest)
                        ? known_runs_.at(row.digest)
                        : insert_run(row.digest, run, run.snapshot == 0 ? "" : other.snapshot(run.snapshot));
  if (run.report != 0 && !known.has_report) keep_report(known, other.report(run.report));
  if (row.is_dropped) {
    runs_.send();
    connection_.execute("UPDATE runs SET dropped = 1 WHERE id = ?", {known.id});
  }
  return known.id;
}

void Writer::add_point(const PointRow& point) {
  points_.add({point.run, point.series, point.value ? SqlValue(*point.value) : Null(), std::int64_t{point.marks},
               point.failure.empty() ? Null() : SqlValue(point.failure)});
}

// Runs without a time keep the order in which they were given.
Moment Writer::next_moment() { return latest_ = std::max(now(), Moment{latest_.microseconds + 1}); }

}  // namespace tilecheck::history
