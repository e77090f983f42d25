// Reads parts of a history, all from one state of it.
#pragma once

#include <set>

#include "history/series.h"
#include "history/store/connection.h"

namespace tilecheck::history {

using Ids = std::vector<std::int64_t>;

struct RunRow {
  StoredRun run;
  std::string digest;
  bool is_dropped = false;
};

struct PointRow {
  std::int64_t run = 0;
  std::int64_t series = 0;
  std::optional<double> value{};
  std::uint8_t marks = 0;
  std::string failure{};
};

// While one lives, its connection serves nothing else, and the writers of a file wait.
class Reader {
 public:
  explicit Reader(Connection& connection);

  const std::string& name() const { return connection_.name(); }

  std::vector<RunRow> run_rows() const;  // In the order in which they were stored.
  std::vector<StoredRun> runs() const;   // Oldest first, without the dropped ones.
  std::vector<Series> series() const;    // By subject, then metric, and without their points.

  // The runs that have results, but none of these series.
  std::set<std::int64_t> runs_lacking(const Ids& series) const;
  // In no order.
  void visit_points(const Ids& runs, const Ids& series, const std::function<void(const PointRow&)>& visit) const;

  std::string snapshot(std::int64_t id) const;
  PackedReport report(std::int64_t id) const;

 private:
  Connection& connection_;
  Transaction transaction_;
  std::int64_t version_;
};

}  // namespace tilecheck::history
