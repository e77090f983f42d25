// Compares a CVITEK board's log with the best times so far, in the files and lines of CVITEK's parse_performance.py.
#pragma once

#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tilecheck {

struct NightlyJob {
  std::string best_csv{};    ///< Each network's best time: NAME_bsN,MILLISECONDS.
  std::string log{};         ///< Tonight's.
  std::string output_csv{};  ///< The comparison. That of the released networks goes beside it, in NAME_release.csv.
  std::string chip{};        ///< Past logs are ROOT/DAY/perf_result_CHIP/performance.log.
  std::string history_root = "/data/dailyrelease";
  std::string history_csv = "performance_history.csv";  ///< Where to write the past days' times.
  std::string release_list{};                           ///< A file of names. The default is CVITEK's own list.
  std::string date{};                                   ///< The date to print. The default is today.
};

/// Each network's time on each of the last 30 days that have a log.
struct NightlyHistory {
  struct Row {
    std::string key;
    std::vector<std::optional<double>> milliseconds;
  };
  std::vector<std::string> days{};
  std::vector<Row> rows{};
};

struct NightlyResult {
  bool passed = false;  ///< False if a network is slower, lost or crashed.
  std::string text{};   ///< The script's lines of output.
  std::vector<std::string> notes{};
  NightlyHistory past{};
};

/// Writes the three CSV files. Bad input throws InputError before any is written.
NightlyResult run_nightly(const NightlyJob& job);

}  // namespace tilecheck
#pragma GCC visibility pop
