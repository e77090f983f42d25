#include <tilecheck/diff.h>

#include "check/diff.h"
#include "check/evidence.h"
#include "core/problem.h"
#include "core/text.h"
#include "import/model_pair.h"
#include "report/query.h"

namespace tilecheck {
namespace {

Snapshot narrowed(Snapshot snapshot, const std::vector<std::string>& queries, const std::string& path) {
  if (queries.empty()) return snapshot;
  std::vector<std::string> names;
  for (const SnapshotMetric& metric : snapshot.metrics) names.push_back(metric.info.name);
  std::vector<SnapshotMetric> kept;
  for (const std::string& query : queries) {
    if (snapshot.find(query) == nullptr)
      throw InputError({.where = path, .what = "does not hold " + query, .fix = suggest(query, names)});
    kept.push_back(*snapshot.find(query));
  }
  snapshot.metrics = std::move(kept);
  return snapshot;
}

Snapshot snapshot_of_report(const Report& report, const std::string& name, const std::vector<std::string>& queries,
                            const OpenOptions& options) {
  if (const std::string loss = describe_loss(report); !loss.empty() && options.warn) options.warn(name + ": " + loss);
  try {
    return queries.empty() ? take_snapshot(report, Coverage::kFull) : take_snapshot(report, queries);
  } catch (const InputError& error) {
    throw InputError(inside(name, error.problem()));
  }
}

Snapshot snapshot_of_file(const std::string& path, const std::vector<std::string>& queries,
                          const OpenOptions& options) {
  const auto opened = open_snapshot_or_report(path, options);
  if (const auto* snapshot = std::get_if<Snapshot>(&opened)) return narrowed(*snapshot, queries, path);
  return snapshot_of_report(std::get<Report>(opened), path, queries, options);
}

std::vector<std::string> queries_of(const DiffOptions& options) {
  std::vector<std::string> queries;
  for (const std::string& query : options.metrics) queries.push_back(to_string(parse_query(query)));
  return queries;
}

std::string describe_change(const Snapshot& before, const Snapshot& after, const std::string& both,
                            const DiffOptions& options) {
  const Diff diff = diff_snapshots(before, after);
  if (diff.metrics.empty())
    throw InputError(
        {.what = both + " have no metric in common", .fix = "`tilecheck metrics FILE` lists what each has"});
  return format_diff(diff, options.format, options.most_ops, !options.metrics.empty());
}

}  // namespace

std::string diff_files(const std::string& before, const std::string& after, const DiffOptions& options) {
  const std::vector<std::string> queries = queries_of(options);
  const Snapshot first = snapshot_of_file(before, queries, options_beside(before, after, options.open));
  const Snapshot second = snapshot_of_file(after, queries, options_beside(after, before, options.open));
  return describe_change(first, second, str_cat(before, " and ", after), options);
}

std::string diff_reports(const Report& before, const Report& after, const DiffOptions& options) {
  const std::vector<std::string> queries = queries_of(options);
  const Snapshot first = snapshot_of_report(before, "the old report", queries, options.open);
  const Snapshot second = snapshot_of_report(after, "the new report", queries, options.open);
  return describe_change(first, second, "the two reports", options);
}

}  // namespace tilecheck
