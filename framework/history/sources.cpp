#include "history/sources.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "check/snapshot.h"
#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"
#include "core/tree.h"
#include "report/model_name.h"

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
    if (!in_target && !key.starts_with("autoReport.") && !key.starts_with("debug."))
      parts.push_back(str_cat(key, "=", value));
  }
  return join(parts, " ");
}

std::string text_of(const Field& object, std::string_view key) {
  const auto field = object.find(key);
  return field ? std::string(field->as_string()) : "";
}

void add_benchmark(Run& run, const Subject& subject, const Field& entry) {
  static const std::set<std::string_view> kNotResults{
      "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"};
  for (const auto& [key, field] : entry.members()) {
    if (!field.is_number() || kNotResults.contains(key)) continue;
    const bool is_time = key == "real_time" || key == "cpu_time";
    const std::string unit = is_time                     ? std::string(entry["time_unit"].as_string())
                             : key == "bytes_per_second" ? "B/s"
                                                         : "";
    MetricTraits& traits = run.add(subject, std::string(key), field.as_number(), unit).traits;
    traits.figures = "measured";
    traits.minor = key != "real_time";
  }
}

void read_google_benchmark(const Field& root, Run& run) {
  if (const auto context = root.find("context")) {
    run.time = parse_moment(text_of(*context, "date"));
    if (context->find("library_version")) run.versions["benchmark"] = text_of(*context, "library_version");
  }
  // Repetitions if the file has them; else their median; else their mean.
  std::map<std::string, std::map<std::string, std::vector<Field>>> entries;
  for (const Field& entry : root["benchmarks"].items()) {
    const std::string name(entry[entry.find("run_name") ? "run_name" : "name"].as_string());
    const auto is_set = [&](const char* key) { return entry.find(key) && entry[key].as_bool(); };
    if (is_set("error_occurred"))
      run.add_failure({name}, text_of(entry, "error_message"));
    else if (!is_set("skipped"))
      entries[name][text_of(entry, "aggregate_name")].push_back(entry);
  }
  for (auto& [name, by_aggregate] : entries)
    for (const Field& entry : by_aggregate[by_aggregate.contains("")         ? ""
                                           : by_aggregate.contains("median") ? "median"
                                                                             : "mean"])
      add_benchmark(run, {name}, entry);
}

bool is_result_file(const std::string& path) {
  const std::set<std::string> extensions{".json", ".cbor", ".gz", ".csv", ".tsv"};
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

Run run_of_report(const Report& report, const std::string& path) {
  const Snapshot snapshot = take_snapshot(report, Coverage::kBrief);
  const ReportData& data = report.data();
  std::string name = data.model ? data.model->name : "";
  if (names_no_model(name)) name = file_stem(file_extension(path) == ".gz" ? file_stem(path) : path);
  const Subject subject{name, data.device.name, config_of(report, snapshot)};

  Run run{.source = path, .versions = data.device.versions, .snapshot = encode_snapshot(snapshot)};
  if (!data.device.hardware.empty()) run.versions["hardware"] = data.device.hardware;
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
  if (!report.fits()) run.add_failure(subject, "the model does not fit (" + report.label() + ")");
  return run;
}

std::optional<Run> read_benchmark_json(const std::string& path) {
  constexpr std::size_t kStartBytes = 65'536;  // A trace may be too large to parse only to find out.
  const std::string start = normalise_text(read_file_start(path, kStartBytes));
  const auto has_key = [&](const char* key) { return start.find(str_cat('"', key, '"')) != std::string::npos; };
  const bool is_list = trim(start).starts_with('[') && has_key("name") && has_key("value") && !has_key("ph");
  if (!is_list && !(trim(start).starts_with('{') && has_key("benchmarks") && !has_key("ph") && !has_key("device")))
    return std::nullopt;

  const Tree tree = Tree::from_json(read_file(path, kMaxTextFileBytes), path);
  Run run{.source = path};
  if (!is_list) {
    read_google_benchmark(tree.root(), run);
    return run;
  }
  for (const Field& entry : tree.root().items()) {
    const std::string name(entry["name"].as_string()), unit = text_of(entry, "unit"), metric = text_of(entry, "metric");
    // With no metric named, the entry's name is all that can tell its unit and direction.
    Result& result = run.add({name}, metric.empty() ? name : metric, entry["value"].as_number(), unit);
    if (entry.find("better")) result.traits.better = parse_better(text_of(entry, "better"), entry.location());
  }
  return run;
}

bool has_log_extension(const std::string& path) {
  const std::string extension = file_extension(path);
  return extension == ".log" || extension == ".txt" || extension == ".out";
}

std::vector<DatedFile> find_result_files(const std::string& folder) {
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
  std::vector<DatedFile> files = std::move(logs.empty() ? others : logs);
  std::ranges::sort(files, {}, [](const DatedFile& file) { return std::tie(file.time, file.path); });
  return files;
}

}  // namespace tilecheck::history
