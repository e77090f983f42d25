// Adds runs to a history, within a writing transaction. What the history already has is not stored again.
#pragma once

#include "history/store/batch.h"
#include "history/store/reader.h"
#include "history/store/series_table.h"

namespace tilecheck::history {

class Writer {
 public:
  explicit Writer(Connection& connection);

  void add(const std::vector<Run>& runs);
  void merge(const Reader& other);
  // Sends what is left, and returns how many runs were new.
  std::int64_t finish();

 private:
  struct KnownRun {
    std::int64_t id = 0;
    bool has_report = false;
  };

  void look_up_runs(const std::vector<std::string>& digests);
  KnownRun& insert_run(const std::string& digest, const StoredRun& run, const std::string& snapshot);
  void keep_report(KnownRun& run, const PackedReport& report);
  std::int64_t content_id(const std::string& table, const std::string& digest, SqlValues content);
  std::int64_t merge_run(const RunRow& row, const Reader& other);
  void add_point(const PointRow& point);
  Moment next_moment();

  Connection& connection_;
  SeriesTable series_;
  Batch runs_, points_;
  std::map<std::string, KnownRun> known_runs_;  // By digest.
  std::int64_t last_run_;
  std::int64_t new_runs_ = 0;
  Moment latest_;
};

}  // namespace tilecheck::history
