#include "history/intake.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/files.h"
#include "core/format.h"
#include "core/sqlite.h"
#include "core/text.h"
#include "history/result_file.h"
#include "history/store/address.h"
#include "history/store/rows.h"
#include "import/importer.h"
#include "report/metrics.h"

namespace tilecheck::history {
namespace {

InputError no_results_in(const std::string& path) {
  return InputError({.where = path,
                     .what = "holds no results; nothing was stored",
                     .fix = "for a log, give its patterns or a preset with --log-format, and try them with --dry-run"});
}

bool any_glob_matches(const std::vector<std::string>& globs, const std::string& metric) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return glob_matches(glob, metric); });
}

// Such as the ranks of a trace, or the files of one compilation.
bool is_trace_file(const DatedFile& file) {
  const std::string format = format_of(file.path);
  const auto importer = std::ranges::find(importers(), format, &FormatImporter::name);
  return importer != importers().end() && importer->combines_files;
}

bool has_repeats(const Run& run) {
  const auto values = std::ranges::count_if(run.results, [](const Result& result) { return result.value.has_value(); });
  return static_cast<std::size_t>(values) > run.count_series();
}

bool is_named_as_report(const std::string& path) {
  const std::string extension = file_extension(without_gzip_extension(path));
  if (extension.empty()) return file_extension(path) == ".gz";
  return extension == ".json" || extension == ".cbor" || extension == ".onnx";
}

// Runs are ordered by time. One from a board with no clock would come first, and be compared with nothing.
void distrust_wrong_clock(Run& run) {
  constexpr std::int64_t kDayMicroseconds = 86'400'000'000;
  if (!run.time) return;
  const std::string dated = str_cat(run.source, " is dated ", to_string(*run.time));
  if (*run.time < require_moment("2001-01-01", "")) {
    run.notes.push_back(dated + ", as by a clock that was never set, so that date is not used");
    run.time.reset();
  } else if (run.time->microseconds > now().microseconds + kDayMicroseconds) {
    run.notes.push_back(dated + ", so the gate will take it for the newest run until then; --time overrides a date");
  }
}

// A profiler's database is not one.
bool is_history(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         InputFile(path).start(kSqliteMagic.size()) == kSqliteMagic && format_of(path) != "nsight";
}

}  // namespace

Intake::Intake(const HistoryAddOptions& options, Purpose purpose) : options_(options), purpose_(purpose) {
  if (!options.log_format.empty()) log_format_ = load_log_format(options.log_format);
}

void Intake::take_report(const Report& report) {
  Run run = run_with_report(report, "report");
  if (options_.commit.empty() && options_.time.empty()) run.time = now();
  label_run(run, {}, true);
  label_results(run, {});
  notes_.insert(notes_.end(), run.notes.begin(), run.notes.end());
  runs_.push_back(std::move(run));
  require_globs_match();
}

void Intake::take_files(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!file_exists(path) && is_server_address(path)) {
      histories_.push_back(path);
    } else if (is_history(path)) {
      histories_.push_back(history_files_.emplace_back(path).inflated_path());
    } else if (is_folder(path)) {
      take_folder(path);
    } else {
      const bool has_results =
          take_file({path, has_log_extension(path) ? moment_in_name(file_name(path)) : std::nullopt});
      if (!has_results && purpose_ == Purpose::kStore) throw no_results_in(path);
    }
  }
  require_globs_match();
  note_shared_series();
}

bool Intake::is_ranks_of_one_run(const std::vector<DatedFile>& files) const {
  // An empty file is a rank that was lost, which the report then counts.
  const auto is_rank = [](const DatedFile& file) {
    return is_trace_file(file) || read_file_start(file.path, 1).empty();
  };
  return !options_.model.empty() && std::ranges::any_of(files, is_trace_file) &&
         files.front().time == files.back().time && std::ranges::all_of(files, is_rank);
}

void Intake::take_folder(const std::string& folder) {
  const FolderResults found = find_result_files(folder);
  const std::vector<DatedFile>& files = found.files;
  if (found.passed_over > 0)
    notes_.push_back(str_cat(folder, " has logs, so only they were read, and not its ",
                             plural(found.passed_over, "other result file"), "; name those to add them"));
  if (is_ranks_of_one_run(files)) {
    take_file({folder, files.front().time});
    return;
  }
  const bool is_by_day = !files.empty() && files.back().time;
  bool has_results = false;
  for (const DatedFile& file : files) {
    if (!options_.device.empty() && !file.chip.empty() && file.chip != options_.device) continue;
    if (is_by_day && !file.time)
      notes_.push_back(file.path + " has no date in its path, so it was left out");
    else if (take_file(file))
      has_results = true;
    else if (purpose_ == Purpose::kStore)
      notes_.push_back(file.path + " gave no results");
  }
  if (!has_results && (purpose_ == Purpose::kStore || files.empty())) throw no_results_in(folder);
}

bool Intake::take_file(const DatedFile& file) {
  std::vector<Run> runs = runs_in(file.path);
  if (runs.empty()) runs.push_back({file.path});
  bool has_results = false;
  for (Run& run : runs) {
    label_run(run, file, runs.size() == 1);
    label_results(run, file);
    has_results |= !run.results.empty();
    notes_.insert(notes_.end(), run.notes.begin(), run.notes.end());
    runs_.push_back(std::move(run));
  }
  return has_results;
}

std::vector<Run> Intake::runs_in(const std::string& path) {
  if (is_folder(path) || !options_.open.format.empty()) return {open_as_report(path)};
  const bool has_own_patterns = !options_.log_format.empty() && !is_named_as_report(path);
  if (!has_own_patterns) {
    if (auto run = read_benchmark_tool(path)) return {std::move(*run)};
    if (auto run = read_benchmark_json(path)) return {std::move(*run)};
    if (!format_of(path).empty()) return {open_as_report(path)};
  }
  const std::string extension = file_extension(without_gzip_extension(path));
  if (extension == ".csv" || extension == ".tsv") {
    CsvRuns table = read_results_csv(path);
    if (!table.unused_columns.empty())
      notes_.push_back(str_cat(path, ": not using the columns ", join(table.unused_columns, ", "),
                               " (tag.NAME makes one part of the key)"));
    if (std::ranges::any_of(table.runs, has_repeats))
      notes_.push_back(path + ": some rows have the same name, metric and run, so their median is used");
    return std::move(table.runs);
  }
  if (!has_log_extension(path) && !has_own_patterns) return {open_as_report(path)};
  const std::optional<Log> log = log_format_ ? read_log(path, *log_format_, options_.model) : read_known_log(path);
  return {log ? run_of_log(*log, path) : Run{path}};
}

Run Intake::open_as_report(const std::string& path) const { return run_with_report(open(path, options_.open), path); }

Run Intake::run_with_report(const Report& report, const std::string& source) const {
  Run run = run_of_report(report, source, options_.allow_skipped);
  if (options_.keep_reports && purpose_ == Purpose::kStore) run.report = pack_report(report, source);
  return run;
}

void Intake::label_run(Run& run, const DatedFile& file, bool is_only_run) const {
  if (!options_.commit.empty() && (is_only_run || run.commit.empty())) run.commit = options_.commit;
  if (!options_.branch.empty()) run.branch = options_.branch;
  if (!options_.time.empty() && (is_only_run || !run.time)) run.time = require_moment(options_.time, "--time");
  if (options_.time.empty() && is_only_run) distrust_wrong_clock(run);
  if (!run.time) run.time = file.time;
  // An exact result is the same each night, so only the file's age tells a new run from one added twice.
  std::error_code ignored;
  if (!run.time && run.commit.empty() && run.sequence.empty())
    run.sequence = str_cat(std::filesystem::last_write_time(file.path, ignored).time_since_epoch().count());
  for (const auto& [name, version] : options_.versions) run.versions[name] = version;
}

void Intake::label_results(Run& run, const DatedFile& file) const {
  const auto is_of_first_model = [&](const Result& result) {
    return result.subject.model == run.results.front().subject.model;
  };
  if (!options_.model.empty() && !std::ranges::all_of(run.results, is_of_first_model))
    throw InputError(
        {.where = run.source, .what = "holds several models, so --model cannot name them", .fix = "use --tag"});
  const std::size_t series_before = run.count_series();
  for (Result& result : run.results) {
    Subject& subject = result.subject;
    if (!options_.model.empty()) subject.model = options_.model;
    if (!options_.config.empty()) subject.config = options_.config;
    if (subject.device.empty()) subject.device = options_.device.empty() ? file.chip : options_.device;
    for (const auto& [name, value] : options_.tags) subject.tags[name] = value;

    if (any_glob_matches(options_.lower_is_better, result.metric)) result.traits.better = Better::kLower;
    if (any_glob_matches(options_.higher_is_better, result.metric)) result.traits.better = Better::kHigher;
    if (any_glob_matches(options_.noisy, result.metric)) result.traits.exact = false;
    if (any_glob_matches(options_.exact, result.metric)) result.traits.exact = true;
  }
  run.combine_repeats();
  if (run.count_series() < series_before)
    throw InputError({.where = run.source,
                      .what = "has rows that only their own configuration, device or tags tell apart, and --config, "
                              "--device or --tag would merge them",
                      .fix = "drop that flag, or give the tag another name"});
}

void Intake::require_globs_match() const {
  std::set<std::string> metrics;
  for (const Run& run : runs_)
    for (const Result& result : run.results)
      if (result.value) metrics.insert(result.metric);
  if (metrics.empty()) return;
  for (const auto* globs : {&options_.higher_is_better, &options_.lower_is_better, &options_.exact, &options_.noisy})
    for (const std::string& glob : *globs)
      if (std::ranges::none_of(metrics, [&](const std::string& metric) { return glob_matches(glob, metric); }))
        throw InputError(
            {.what = "no metric matches " + quote(glob), .fix = suggest(glob, {metrics.begin(), metrics.end()})});
}

// Two files of one commit that name the same thing may be repeats, or two things with one name.
void Intake::note_shared_series() {
  std::map<std::tuple<std::string, Subject, std::string>, const Run*> first_runs;
  for (const Run& run : runs_) {
    if (run.commit.empty()) continue;
    for (const Result& result : run.results) {
      const Run* first = first_runs.try_emplace({run.commit, result.subject, result.metric}, &run).first->second;
      if (first->source == run.source) continue;
      notes_.push_back(str_cat(first->source, " and ", run.source, " both hold ", to_string(result.subject),
                               ", so they are runs of one series; if they are different things, add each with a "
                               "--model or --tag of its own"));
      break;
    }
  }
}

std::string list_run(const Run& run) {
  std::vector<std::vector<std::string>> rows;
  for (const Result& result : run.results) {
    const MetricInfo metric = describe_metric(result.metric, result.traits);
    if (result.value)
      rows.push_back({to_string(result.subject), result.metric, format_value(*result.value, metric),
                      result.traits.figures, metric.better == Better::kHigher ? "higher is better" : ""});
    else
      rows.push_back({to_string(result.subject), "failed", "", "", result.failure});
  }
  std::vector<std::string> details{run.commit, run.time ? to_string(*run.time) : "", format_labels(run.versions)};
  std::erase(details, "");
  return str_cat(run.source, details.empty() ? "" : " (" + join(details, ", ") + ")", ":",
                 rows.empty() ? " nothing matched\n" : "\n", format_table(rows, "llrll"));
}

}  // namespace tilecheck::history
