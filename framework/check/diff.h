// What changed between two snapshots, and which ops and modules account for it.
#pragma once

#include <tilecheck/diff.h>

#include "check/regrouping.h"
#include "check/snapshot.h"

namespace tilecheck {

struct RowChange {
  std::string name;
  std::string old_name{};  // If the op had another.
  std::string type{};
  std::string module{};
  std::string location{};
  std::vector<std::string> sources{};
  std::optional<double> before{}, after{};  // One is absent for an op that was added or removed.
  bool is_op = true;

  double change() const { return after.value_or(0) - before.value_or(0); }
  bool is_waiting() const;  // Whether it is time in which the host waits for a device.
};

struct ModuleChange {
  std::string path;
  double change = 0;
};

struct OpTypeChange {
  std::string type;
  double change = 0;
  std::int64_t ops = 0;  // That changed.
};

// Rows and modules that moved the way the total did come first, the largest first; then the others; then
// the rows that only wait.
struct MetricChange {
  MetricInfo metric;
  double before = 0;
  double after = 0;
  std::vector<RowChange> rows{};        // Only those that changed.
  std::vector<ModuleChange> modules{};  // Each with its own ops, not its children's.
  std::optional<ModuleChange> focus{};  // The innermost module that, with its children, holds most of the change.
  std::vector<OpTypeChange> types{};

  bool changed() const;
  double waiting() const;  // How far the rows that only wait moved.
  bool is_mostly_waiting() const;
};

// The names of one op in two snapshots. One is empty for an op that was added or removed.
struct OpNames {
  std::string before, after;
};

struct Diff {
  DeviceRecord before, after;
  std::vector<MetricChange> metrics{};  // Every metric that both have, the leading ones first.
  std::vector<std::string> only_before{}, only_after{};
  std::vector<Regrouping> regroupings{};
  std::vector<TypeChange> type_changes{};
  std::vector<OpNames> unlike_ops{};  // All but those that have the same name in both.
  bool fitted = true, fits = true;
  std::string shortfall{};                              // Of the later one, if it does not fit and that is known.
  std::map<std::string, std::int64_t> new_fallbacks{};  // How many more ops give each reason than did before.
};

Diff diff_snapshots(const Snapshot& before, const Snapshot& after);

// Why noisy figures from the two devices must not be compared; empty if they may.
std::string hardware_mismatch(const DeviceRecord& before, const DeviceRecord& after);

// A line that says which tools' versions differ, or "" if none does.
std::string version_change(const DeviceRecord& before, const DeviceRecord& after);
// A sentence for each of the first few changes of type and regroupings.
std::vector<std::string> structural_changes(const Diff& diff);

// A sentence if either does not fit, or else "".
std::string fit_change(const Diff& diff);
// All that there is to say beside the figures and the fit, a sentence at a time.
std::vector<std::string> diff_remarks(const Diff& diff);
// The metrics whose rows a diff lists, the one that best explains it first. With `all`, not only the leading ones.
std::vector<const MetricChange*> explained_metrics(const Diff& diff, bool all);
// Sentences on where most of a change is.
std::vector<std::string> change_remarks(const MetricChange& change);

// "better", "worse", or "" if it is neither.
std::string effect_of(double change, const MetricInfo& metric);
std::string format_signed(double change, const MetricInfo& metric);                // "+1,200 cycles"
std::string format_change(double before, double after, const MetricInfo& metric);  // "+1,200 cycles, +1.2%"
// The ops and modules responsible, as lines that each end in "\n"; "" if none is known.
std::string blame(const MetricChange& change, std::size_t most_rows = 5);
// One line: how far the metric moved, and the op that did most to move it. The change must have rows.
std::string headline(const MetricChange& change, const DeviceRecord& device);

// `blame_all` explains every metric that changed, not only the leading ones.
std::string format_diff(const Diff& diff, DiffFormat format, std::size_t most_rows, bool blame_all);

}  // namespace tilecheck
