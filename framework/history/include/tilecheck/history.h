// Results over time, in a file or on a PostgreSQL server, and the gate that fails when they get worse.
//
//   tilecheck::History history("perf.db");
//   history.add(report, {.commit = sha});
//   if (!history.gate().passed) return 1;
#pragma once

#include <tilecheck/diff.h>
#include <tilecheck/open.h>
#include <tilecheck/report.h>
#include <tilecheck/results.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tilecheck {

/// What to record with results, and how to read them. Empty fields leave the choice to the report or file.
struct HistoryAddOptions {
  std::string commit{};
  std::string branch{};
  std::string time{};    ///< Year first, as in "2024-03-01T18:04:00Z". The default is the file's date, or else now.
  std::string model{};   ///< In place of the report's or file's own name for it.
  std::string device{};  ///< For results that do not name one. In a folder of days, it also selects the chip.
  std::string config{};  ///< In place of a report's target, shapes and options.
  std::map<std::string, std::string> tags{};      ///< Part of each series' key, such as {"board", "evb3"}.
  std::map<std::string, std::string> versions{};  ///< Of tools. They are shown at each change.

  /// Globs of metrics. Each must match one.
  std::vector<std::string> higher_is_better{};
  std::vector<std::string> lower_is_better{};
  std::vector<std::string> exact{};
  std::vector<std::string> noisy{};

  /// A trace whose `trace.skipped` is above this is stored as a failed run, since its totals are too low.
  std::int64_t allow_skipped = 0;
  std::string log_format{};   ///< A file of patterns for reading logs, or "cvitek", which is also known by content.
  OpenOptions open{};         ///< For reports, traces and models.
  bool keep_reports = false;  ///< Whether to store each report whole, for report(), diff() and the viewer.
};

struct HistoryAdded {
  std::int64_t new_runs = 0;
  std::int64_t known_runs = 0;       ///< Those that the history already had. Not counted when histories are merged.
  std::vector<std::string> notes{};  ///< What was left out, told apart or stored as failed.
};

/// What adding files would store.
struct HistoryPreview {
  std::string text{};
  std::vector<std::string> notes{};
};

/// A part of a history. Empty fields select everything; all but `branch` and `commit` are globs.
struct HistorySelection {
  std::string model{};
  std::string metric{};  ///< Also brings in the metrics that only restate others.
  std::string device{};
  std::map<std::string, std::string> tags{};
  std::string branch{};  ///< Empty for that of the newest run.
  std::string commit{};  ///< Or its start. Later runs are left out.
};

struct HistoryGateOptions {
  HistorySelection selection{};
  std::vector<std::string> tolerances{};  ///< Losses to let pass, such as "1%" or "cycles.*=max(2%, 30)".
  double creep = 0.05;                    ///< How far a noisy metric may drift without any step, as a fraction.
};

struct HistoryVerdict {
  bool passed = false;
  std::vector<SuiteResult> suites{};  ///< One for each model, device, configuration and tags.
  std::string summary{};              ///< "12 passed, 1 failed at 4f2a91c"
};

struct HistoryDropped {
  std::int64_t runs = 0;     ///< If whole runs were dropped.
  std::int64_t results = 0;  ///< If the selection named models, metrics, devices or tags.
};

struct HistoryPoint {
  double value = 0;   ///< In base units.
  std::string run{};  ///< Its short commit, or else its time.
  std::string commit{};
  std::string time{};  ///< "2024-03-01T18:04:00Z"
};

/// A move from one level to another.
struct HistoryStep {
  std::size_t begin = 0;  ///< The first point at the new level.
  double before = 0;
  double after = 0;
};

/// One metric of one model, on one device with one configuration and set of tags.
struct HistorySeries {
  std::string subject{};  ///< "resnet50 [cv183x, board=evb3]"
  MetricInfo metric{};
  std::string figures{};               ///< "simulated", "measured", "counted", or empty if the source did not say.
  std::vector<HistoryPoint> points{};  ///< Oldest first.
  std::vector<HistoryStep> steps{};
};

struct ChangeListOptions {
  bool replay = false;  ///< List the nights on which the gate, seeing only the past, would have raised a change.
  bool csv = false;
};

/// Each call connects afresh, and stores all or nothing. All but adding throw InputError if there is no such history,
/// or if the selection matches nothing. A server that cannot be reached, or that is lost, gives DeviceError.
class History {
 public:
  /// A file, or "postgresql://...". The file or the tables are made when something is first added.
  explicit History(std::string path) : path_(std::move(path)) {}
  const std::string& path() const { return path_; }

  /// Stores one run. With neither a commit nor a time, each call makes a new one.
  HistoryAdded add(const Report& report, const HistoryAddOptions& options = {});
  /// Logs, tables, benchmark results, anything that open() takes, folders of them, and other histories to merge.
  HistoryAdded add_files(const std::vector<std::string>& paths, const HistoryAddOptions& options = {});
  static HistoryPreview preview(const std::vector<std::string>& paths, const HistoryAddOptions& options = {});

  /// Judges each series at its newest run.
  HistoryVerdict gate(const HistoryGateOptions& options = {}) const;
  /// Makes each failing series' present level its reference, and stops expecting missing ones. Gives a line for each.
  std::vector<std::string> accept(const HistoryGateOptions& options = {});
  /// Drops a bad run: the one with this number in to_csv(), else that of the selection's commit, else the newest.
  HistoryDropped drop(const HistorySelection& selection = {}, std::optional<std::int64_t> run = std::nullopt);

  std::vector<HistorySeries> series(const HistorySelection& selection = {}) const;
  /// Past changes, with their commits, versions and ops. As text it is empty if there are none.
  std::string list_changes(const HistorySelection& selection = {}, const ChangeListOptions& options = {}) const;
  /// Every value, in a table that add_files() reads back.
  std::string to_csv(const HistorySelection& selection = {}) const;

  /// The report that was kept for a night: a commit, a day such as "2026-03-01", or a run such as "run12".
  Report report(const std::string& night, const HistorySelection& selection = {}) const;
  /// What changed between two nights, in each selected model that was stored from reports.
  std::string diff(const std::string& before, const std::string& after, const HistorySelection& selection = {},
                   const DiffOptions& options = {}) const;

 private:
  std::string path_;
};

/// The changes in any CSV file with the columns series, index and value.
std::string list_changes_in_table(const std::string& path, const ChangeListOptions& options = {});

}  // namespace tilecheck
#pragma GCC visibility pop
