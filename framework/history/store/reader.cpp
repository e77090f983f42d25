// Lists of row numbers are pasted into the SQL, as they may be longer than a statement's parameters. Text never is.
#include "history/store/reader.h"

#include <algorithm>

#include "core/text.h"
#include "history/store/rows.h"

namespace tilecheck::history {
namespace {

constexpr std::int64_t kPointsPerLookup = 4;  // Finding one point costs about as much as passing over this many.

std::string series_among(const Ids& series) { return str_cat("series IN (", join(series, ","), ")"); }

// "+ 0" keeps the list from the index, which then gives each run's stretch of points in one pass.
std::string series_scanned(const Ids& series) {
  const auto [first, last] = std::ranges::minmax(series);
  const std::string between = str_cat("series BETWEEN ", first, " AND ", last);
  return last - first + 1 == std::ssize(series) ? between
                                                : str_cat(between, " AND series + 0 IN (", join(series, ","), ")");
}

}  // namespace

Reader::Reader(Connection& connection)
    : connection_(connection), transaction_(connection), version_(connection.begin_reading()) {}

std::vector<RunRow> Reader::run_rows() const {
  std::vector<RunRow> rows;
  if (version_ == kNoTables) return rows;
  connection_.query(str_cat("SELECT id, microseconds, commit_id, branch, source, versions, snapshot, ",
                            version_ == 1 ? "NULL" : "report", ", digest, dropped FROM runs ORDER BY id"),
                    {}, [&](const Row& row) {
                      rows.push_back({{row.integer(0),
                                       {row.integer(1)},
                                       row.text(2),
                                       row.text(3),
                                       row.text(4),
                                       decode_labels(row.text(5), name()),
                                       row.integer(6),
                                       row.integer(7)},
                                      row.text(8),
                                      row.integer(9) != 0});
                    });
  return rows;
}

std::vector<StoredRun> Reader::runs() const {
  std::vector<StoredRun> runs;
  for (RunRow& row : run_rows())
    if (!row.is_dropped) runs.push_back(std::move(row.run));
  std::ranges::stable_sort(runs, {}, &StoredRun::time);
  return runs;
}

// Sorted here, since a server would sort by its own language.
std::vector<Series> Reader::series() const {
  std::vector<Series> all;
  if (version_ == kNoTables) return all;
  connection_.query(str_cat("SELECT ", kSeriesColumns, " FROM series"), {},
                    [&](const Row& row) { all.push_back(series_at(row, name())); });
  std::ranges::sort(all, {}, [](const Series& series) { return std::tie(series.subject, series.metric); });
  return all;
}

std::set<std::int64_t> Reader::runs_lacking(const Ids& series) const {
  const std::string first_point = "(SELECT series FROM points WHERE run = runs.id AND {} ORDER BY series LIMIT 1)";
  const auto first_where = [&](const std::string& condition) { return replace_all(first_point, "{}", condition); };
  std::set<std::int64_t> runs;
  connection_.query(version_ == 1 ? "SELECT run FROM points EXCEPT SELECT run FROM points WHERE " + series_among(series)
                                  : str_cat("SELECT id FROM runs WHERE ", first_where(series_scanned(series)),
                                            " IS NULL AND ", first_where("TRUE"), " IS NOT NULL"),
                    {}, [&](const Row& row) { runs.insert(row.integer(0)); });
  return runs;
}

void Reader::visit_points(const Ids& runs, const Ids& series, const std::function<void(const PointRow&)>& visit) const {
  if (runs.empty() || series.empty()) return;
  const std::string run_list = str_cat(" IN (", join(runs, ","), ") AND ");
  std::string condition = "run + 0" + run_list + series_among(series);
  if (version_ > 1) {
    const std::int64_t in_one_run = connection_.integer("SELECT count(*) FROM points WHERE run = ?", {runs.back()});
    const bool are_few = kPointsPerLookup * std::ssize(series) <= in_one_run;
    condition = "run" + run_list + (are_few ? series_among(series) : series_scanned(series));
  }
  connection_.query(
      "SELECT run, series, value, marks, failure FROM points WHERE " + condition, {}, [&](const Row& row) {
        PointRow point{
            .run = row.integer(0), .series = row.integer(1), .marks = static_cast<std::uint8_t>(row.integer(3))};
        if (row.is_null(2))
          point.failure = row.text(4);
        else
          point.value = row.real(2);
        visit(point);
      });
}

std::string Reader::snapshot(std::int64_t id) const {
  std::string json;
  connection_.query("SELECT json FROM snapshots WHERE id = ?", {id}, [&](const Row& row) { json = row.text(0); });
  return json;
}

PackedReport Reader::report(std::int64_t id) const {
  PackedReport packed;
  connection_.query("SELECT digest, size, deflated_cbor FROM reports WHERE id = ?", {id},
                    [&](const Row& row) { packed = {row.text(0), row.integer(1), row.text(2)}; });
  return packed;
}

}  // namespace tilecheck::history
