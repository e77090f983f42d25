// A history, in a SQLite file or on a PostgreSQL server. Each call is one transaction: it happens whole or not at all.
#pragma once

#include <tilecheck/report.h>

#include "history/store/reader.h"

namespace tilecheck::history {

struct PointMark {
  std::int64_t series = 0;
  std::int64_t run = 0;
  Mark mark = kStartsLevel;
};

class Store {
 public:
  explicit Store(const std::string& address, IfAbsent if_absent = IfAbsent::kFail);

  // Stores the runs, and everything in the other histories, that it does not yet have. Returns how many runs that was.
  // Throws InputError if a result's unit cannot be converted to that of its series.
  std::int64_t add(const std::vector<Run>& runs, const std::vector<std::string>& histories = {});

  void mark(const std::vector<PointMark>& marks);
  void drop_runs(const Ids& runs);

  Reader read() const { return Reader(*connection_); }
  Report report(const StoredRun& run) const;  // Of a run that has kept one.

 private:
  std::unique_ptr<Connection> connection_;
};

}  // namespace tilecheck::history
