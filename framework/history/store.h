// The history in one SQLite file. Each call is one transaction: it happens whole or not at all.
#pragma once

#include "core/sqlite.h"
#include "history/series.h"

namespace tilecheck::history {

struct PointMark {
  std::int64_t series = 0;
  std::int64_t run = 0;
  Mark mark = kStartsLevel;
};

class Store {
 public:
  enum class IfAbsent : std::uint8_t { kFail, kCreate };
  Store(const std::string& path, IfAbsent if_absent);

  // Stores the runs, and everything in the other histories, that it does not yet have. Returns how many runs that was.
  // Throws InputError if a result's unit cannot be converted to that of its series.
  std::int64_t add(const std::vector<Run>& runs, const std::vector<std::string>& histories = {});

  void mark(const std::vector<PointMark>& marks);
  void drop_runs(const std::vector<std::int64_t>& runs);

  StoredHistory load() const;
  std::string snapshot(std::int64_t id) const;

 private:
  Database database_;
};

}  // namespace tilecheck::history
