#include "check/diff_files.h"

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

struct DiffSide {
  Snapshot snapshot;
  std::optional<Report> report{};
};

DiffSide open_side(const std::string& path, const std::vector<std::string>& queries, const OpenOptions& options) {
  const auto opened = open_snapshot_or_report(path, options);
  if (const auto* snapshot = std::get_if<Snapshot>(&opened)) return {narrowed(*snapshot, queries, path)};
  const auto& report = std::get<Report>(opened);
  return {snapshot_of_report(report, path, queries, options), report};
}

std::vector<std::string> queries_of(const DiffOptions& options) {
  std::vector<std::string> queries;
  for (const std::string& query : options.metrics) queries.push_back(to_string(parse_query(query)));
  return queries;
}

Diff diff_of_common_metrics(const Snapshot& before, const Snapshot& after, const std::string& both) {
  Diff diff = diff_snapshots(before, after);
  if (diff.metrics.empty())
    throw InputError(
        {.what = both + " have no metric in common", .fix = "`tilecheck metrics FILE` lists what each has"});
  return diff;
}

std::string format_as_asked(const Diff& diff, const DiffOptions& options) {
  return format_diff(diff, options.format, options.most_ops, !options.metrics.empty());
}

}  // namespace

FileDiff open_and_diff(const std::string& before, const std::string& after, const DiffOptions& options) {
  const std::vector<std::string> queries = queries_of(options);
  const DiffSide first = open_side(before, queries, options_beside(before, after, options.open));
  const DiffSide second = open_side(after, queries, options_beside(after, before, options.open));
  return {diff_of_common_metrics(first.snapshot, second.snapshot, str_cat(before, " and ", after)), first.report,
          second.report};
}

std::string diff_files(const std::string& before, const std::string& after, const DiffOptions& options) {
  return format_as_asked(open_and_diff(before, after, options).diff, options);
}

std::string diff_reports(const Report& before, const Report& after, const DiffOptions& options) {
  const std::vector<std::string> queries = queries_of(options);
  const Snapshot first = snapshot_of_report(before, "the old report", queries, options.open);
  const Snapshot second = snapshot_of_report(after, "the new report", queries, options.open);
  return format_as_asked(diff_of_common_metrics(first, second, "the two reports"), options);
}

}  // namespace tilecheck
