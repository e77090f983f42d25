// Compares a report with a snapshot that is checked in beside a test.
#include <tilecheck/judge.h>

#include <algorithm>
#include <cmath>

#include "check/amount.h"
#include "check/diff.h"
#include "check/evidence.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "report/metrics.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostMetricsBlamed = 3;

bool beyond(double before, double after, double allowed) {
  return !nearly_equal(std::max(before, after), std::min(before, after) + allowed) &&
         std::abs(after - before) > allowed;
}

// Work that moves from one op to another is a change too, though the total hides it.
bool mismatches(const MetricChange& change, double allowed) {
  const auto moved = [&](const RowChange& row) {
    return beyond(row.before.value_or(0), row.after.value_or(0), allowed);
  };
  return beyond(change.before, change.after, allowed) ||
         (change.metric.per_op && change.metric.exact && std::ranges::any_of(change.rows, moved));
}

// An upgrade that changes no figure should change no file.
std::string without_versions(std::string text) {
  if (const std::size_t start = text.find(R"(,"versions":{)"); start != std::string::npos)
    text.erase(start, text.find('}', start) + 1 - start);
  return text;
}

struct Mismatches {
  std::string cause{};    // A few lines at most; none if nothing is known to be at fault.
  std::string details{};  // Empty if nothing mismatches.
};

Mismatches describe_mismatches(const Diff& diff, const SnapshotOptions& options,
                               const std::vector<MetricTolerance>& tolerances) {
  std::vector<std::vector<std::string>> totals;
  std::string cause, causes;
  std::size_t blamed = 0;
  for (const MetricChange& change : diff.metrics) {
    const double allowed = allowance(tolerances, change.metric, change.before);
    if (!mismatches(change, allowed)) continue;
    totals.push_back({change.metric.name, format_value(change.before, change.metric), "->",
                      format_value(change.after, change.metric),
                      format_change(change.before, change.after, change.metric),
                      allowed > 0 ? "tolerance " + format_value(allowed, change.metric) : ""});
    if (!change.rows.empty() && cause.empty()) cause = headline(change, diff.after);
    if (!change.rows.empty() && ++blamed <= kMostMetricsBlamed) causes += change.metric.name + ". " + blame(change);
  }
  // A metric that only the report has is no mismatch unless it was asked for: a newer tilecheck may add some.
  if (options.metrics.empty())
    for (const std::string& name : diff.only_before) totals.push_back({name, "", "", "", "is no longer in the report"});
  else
    for (const std::string& name : diff.only_after) totals.push_back({name, "", "", "", "is not in the snapshot"});
  // A type is no figure, so no tolerance excuses it. A test that names its metrics asks about those alone.
  const bool changes_types = options.metrics.empty() && !diff.type_changes.empty();
  if (totals.empty() && !changes_types) return {};
  const std::vector<std::string> notes = structural_changes(diff);
  std::string details = format_table(totals, "lrlrll") + causes;
  for (std::size_t i = 1; i < notes.size(); ++i) details += notes[i] + "\n";
  if (details.empty()) details = "  No total moved.\n";
  return {version_change(diff.before, diff.after) + (notes.empty() ? "" : notes.front() + "\n") + cause, details};
}

}  // namespace

std::string snapshot_file_name(std::string_view name, const Report& report) {
  const Snapshot empty = take_snapshot(report, std::vector<std::string>{});
  return str_cat(file_name_part(name), ".", file_name_part(empty.device.name), empty.target.empty() ? "" : ".",
                 file_name_part(empty.target), ".json");
}

bool save_snapshot(const Snapshot& snapshot, const std::string& path) {
  const std::string text = encode_snapshot(snapshot);
  if (file_exists(path) && without_versions(read_text_file(path)) == without_versions(text)) return false;
  write_file(path, text);
  return true;
}

Verdict match_snapshot(const Report& report, const std::string& path, const SnapshotOptions& options) {
  require_whole_evidence(report);
  const Snapshot now =
      options.metrics.empty() ? take_snapshot(report, Coverage::kStable) : take_snapshot(report, options.metrics);
  for (const std::string& text : options.metrics) {
    const Query query = parse_query(text);
    if (const auto absent = find_absence(report, query); absent && !absent->is_of_type())
      refuse_absence(report, query, *absent);
  }
  if (now.metrics.empty())
    throw InputError({.what = str_cat("the report (", report.label(), ") has no exact metric for a snapshot to keep"),
                      .fix = "name the metrics to keep, and give them a tolerance"});
  std::vector<MetricInfo> kept;
  for (const SnapshotMetric& metric : now.metrics) kept.push_back(metric.info);
  std::vector<MetricTolerance> tolerances;
  for (const std::string& text : options.tolerances) tolerances.push_back(MetricTolerance::parse(text));
  require_all_apply(tolerances, kept);

  if (options.update) {
    const bool wrote = save_snapshot(now, path);
    return {true,
            str_cat("The snapshot ", path, wrote ? " was written" : " is up to date", " (", report.label(), ").\n"),
            wrote};
  }
  if (!file_exists(path))
    return {false, str_cat("There is no snapshot ", path, " (", report.label(), ").\nRun with ", options.update_flag,
                           " to write it, and commit it.\n")};

  const std::string how_to_update =
      str_cat("If that is intended, run with ", options.update_flag, " and commit the file.\n");
  const Snapshot before = decode_snapshot(read_file(path), path);
  if (before.device.name != now.device.name || before.target != now.target)
    return {false, str_cat("The snapshot ", path, " is of ", trim(before.device.name + " " + before.target),
                           ", but the report is of ", trim(now.device.name + " " + now.target), ".\n", how_to_update)};
  const Diff diff = diff_snapshots(before, now);
  const std::string mismatch = hardware_mismatch(before.device, now.device);
  if (!mismatch.empty() && std::ranges::any_of(diff.metrics, [](const MetricChange& c) { return !c.metric.exact; }))
    throw InputError({.where = path,
                      .what = "measurements from different hardware cannot be compared: " + mismatch,
                      .fix = "keep only exact metrics, or write the snapshot on this hardware"});
  const Mismatches found = diff.metrics.empty() ? Mismatches{.details = "  They have no metric in common.\n"}
                                                : describe_mismatches(diff, options, tolerances);
  if (found.details.empty())
    return {true, str_cat("The report (", report.label(), ") matches the snapshot ", path, ".\n")};
  // Test runners show only the start of a failure, so its cause leads.
  return {false, str_cat(found.cause, "The report (", report.label(), ") differs from the snapshot ", path, ":\n",
                         found.details, how_to_update)};
}

}  // namespace tilecheck
