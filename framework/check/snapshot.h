// What is kept of a report to compare later ones with: its totals, and a table of each op's share in them.
// Checked-in snapshots, baselines, diffs and the history all use it.
#pragma once

#include <tilecheck/open.h>

#include <variant>

namespace tilecheck {

struct SnapshotMetric {
  MetricInfo info;  // Its name is the whole query, filters included.
  double value = 0;
  std::vector<double> samples{};
};

// An op, with the buffers and compute sets that it is responsible for; or a part that has no op, such as a kernel.
struct SnapshotRow {
  std::string name;
  std::string type{};
  std::string module{};
  std::string result{};  // The type of an op's first output, which helps to know it under another name.
  bool is_op = true;
  std::string location{};  // Not stored: a line that moves is no change.
  std::string dtype{};
  std::vector<std::string> sources{};  // Empty if it stands only for itself.
  std::string fallback{};              // Not stored.
  MetricValues shares{};               // By query. Zeros are left out.

  double share(const std::string& query) const;
  std::vector<std::string> origins() const { return sources.empty() ? std::vector{name} : sources; }
};

struct Snapshot {
  DeviceRecord device;
  std::string target{};  // "ipu2-1x1472", or empty.
  std::vector<SnapshotMetric> metrics{};
  std::vector<SnapshotRow> rows{};       // Ops first, in the order in which they run.
  std::int64_t ranks = 0;                // Of a trace; 0 if it is not of one, or does not say.
  double losses = 0;                     // Its trace.skipped.
  bool has_origins = false;              // False for a file from before rows had their sources.
  std::map<std::string, Shape> sizes{};  // That were given for the model, by option: "dim.batch", "shape.image".
  bool fits = true;
  std::string shortfall{};  // If it does not fit: where, and by how much. Not stored.

  const SnapshotMetric* find(std::string_view query) const;
  bool has_shares(const std::string& query) const;
  MetricValues totals() const;
};

std::string target_label(const Report& report);                  // As in Snapshot::target.
std::int64_t count_ranks(const Report& report);                  // 0 if it is not a trace.
std::map<std::string, Shape> given_sizes(const Report& report);  // As in Snapshot::sizes.
inline constexpr const char* kLossMetric = "trace.skipped";
double count_losses(const Report& report);

// All but tilecheck's own.
std::map<std::string, std::string> compiler_versions(const DeviceRecord& device);

// These queries, each with its shares. Throws InputError for one that the report cannot answer.
Snapshot take_snapshot(const Report& report, const std::vector<std::string>& queries);

enum class Coverage : std::uint8_t {
  kStable,  // Exact metrics, with shares only of the leading ones: small, and the same on every run.
  kBrief,   // Noisy metrics too.
  kFull,    // Every metric with its shares.
};
Snapshot take_snapshot(const Report& report, Coverage coverage);

// False for a metric that only restates or subdivides another of `all`, as cycles.sync does cycles.total.
bool is_leading(const std::string& query, const MetricValues& all);

// JSON with one line for each metric and op, so that a change shows well in a code review.
std::string encode_snapshot(const Snapshot& snapshot);
Snapshot decode_snapshot(std::string_view text, const std::string& origin);
// Leaves a file untouched that holds this snapshot, even from other versions of the compiler. Returns whether it wrote.
bool save_snapshot(const Snapshot& snapshot, const std::string& path);
bool is_snapshot_file(const std::string& path);
// Either may be gzipped, or be a pipe.
std::variant<Snapshot, Report> open_snapshot_or_report(const std::string& path, const OpenOptions& options);

}  // namespace tilecheck
