#include "history/sources.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "check/snapshot.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "history/result_file.h"
#include "report/model_name.h"
#include "report/timeline/rank_count.h"

namespace tilecheck::history {
namespace {

namespace fs = std::filesystem;

// What makes two compilations of one model different things to track.
std::string config_of(const Report& report, const Snapshot& snapshot) {
  std::vector<std::string> parts;
  if (!snapshot.target.empty()) parts.push_back(snapshot.target);
  if (!report.data().compilation) return "";
  for (const TensorRecord& tensor : report.compilation().tensors)
    if (tensor.role == TensorRole::kInput) parts.push_back(join(tensor.shape, "x"));
  for (const auto& [key, value] : report.compilation().options) {
    const bool in_target =
        !snapshot.target.empty() && (key == "ipuVersion" || key == "numIPUs" || key == "tilesPerIPU");
    // The compiler.* keys restate the user's options with their defaults, which an upgrade may change.
    if (!in_target && !key.starts_with("autoReport.") && !key.starts_with("debug.") && !key.starts_with("compiler."))
      parts.push_back(str_cat(key, "=", value));
  }
  return join(parts, " ");
}

// Totals of a trace that lost events are too low, and would become the level to beat.
std::string describe_loss(const Report& report, std::int64_t allow_skipped) {
  if (!report.data().timeline) return "";
  const Measurement skipped = report.measure("trace.skipped");
  if (skipped.value == 0 || skipped.value <= static_cast<double>(allow_skipped)) return "";
  return str_cat("the trace is partial: trace.skipped is ", format_number(skipped.value), " (",
                 skipped.parts.front().name, "); --allow-skipped N stores its figures all the same");
}

bool is_result_file(const std::string& path) {
  const std::set<std::string> extensions{".json", ".cbor", ".gz", ".csv", ".tsv", ".xml", ".pb"};
  return extensions.contains(file_extension(path));
}

DatedFile dated(const fs::path& file, const fs::path& folder) {
  constexpr std::string_view kChipFolder = "perf_result_";
  DatedFile result{file.string()};
  // The folder's own name counts, as it may be one day's.
  for (const fs::path& part : fs::weakly_canonical(folder).filename() / file.lexically_relative(folder)) {
    if (const auto time = moment_in_name(part.string())) result.time = time;
    if (part.string().starts_with(kChipFolder)) result.chip = part.string().substr(kChipFolder.size());
  }
  return result;
}

}  // namespace

Run run_of_report(const Report& report, const std::string& path, std::int64_t allow_skipped) {
  const Snapshot snapshot = take_snapshot(report, Coverage::kBrief);
  const ReportData& data = report.data();
  std::string name = data.model ? data.model->name : "";
  if (names_no_model(name)) name = file_stem(without_gzip_extension(path));
  const Subject subject{name, data.device.name, config_of(report, snapshot)};

  Run run{.source = path, .versions = data.device.versions, .snapshot = encode_snapshot(snapshot)};
  if (!data.device.hardware.empty()) run.versions["hardware"] = data.device.hardware;
  if (std::string loss = describe_loss(report, allow_skipped); !loss.empty()) {
    run.add_failure(subject, std::move(loss));
    return run;
  }
  const MetricValues totals = snapshot.totals();
  const bool has_leading =
      std::ranges::any_of(totals, [&](const auto& total) { return is_leading(total.first, totals); });
  for (const auto& [metric, value, samples] : snapshot.metrics) {
    const bool leads = is_leading(metric.name, totals);
    run.results.push_back(
        {subject,
         metric.name,
         {stored_unit(metric), to_string(data.device.figures), metric.better, metric.exact, has_leading && !leads},
         value});
  }
  if (const RankCount ranks = data.timeline ? count_ranks(*data.timeline) : RankCount{}; ranks.expected > 1) {
    run.results.push_back({subject,
                           kRanksMetric,
                           {.figures = "counted", .better = Better::kHigher, .exact = true},
                           static_cast<double>(ranks.seen)});
    if (ranks.seen < ranks.expected)
      run.note(str_cat(path, " holds ", describe_absent_ranks(*data.timeline), ", and its totals are of those alone"));
  }
  if (!report.fits()) run.add_failure(subject, "the model does not fit (" + report.label() + ")");
  return run;
}

bool has_log_extension(const std::string& path) {
  const std::string extension = file_extension(without_gzip_extension(path));
  return extension == ".log" || extension == ".txt" || extension == ".out";
}

FolderResults find_result_files(const std::string& folder) {
  std::vector<DatedFile> logs, others;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_symlink() || !entry.is_regular_file()) continue;
      if (has_log_extension(entry.path())) logs.push_back(dated(entry.path(), folder));
      if (is_result_file(entry.path())) others.push_back(dated(entry.path(), folder));
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError({.where = folder, .what = "cannot be listed: " + error.code().message()});
  }
  const std::int64_t passed_over = logs.empty() ? 0 : std::ssize(others);
  std::vector<DatedFile> files = std::move(logs.empty() ? others : logs);
  std::ranges::sort(files, {}, [](const DatedFile& file) { return std::tie(file.time, file.path); });
  return {std::move(files), passed_over};
}

}  // namespace tilecheck::history
