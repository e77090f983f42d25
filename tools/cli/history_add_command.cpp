#include <algorithm>
#include <filesystem>

#include "cli/compile_flags.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "history/log_format.h"
#include "history/sources.h"
#include "history/store.h"
#include "profile/import.h"
#include "report/metrics.h"

namespace tilecheck::cli {
namespace {

using namespace history;

std::string listing(const Run& run) {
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

class HistoryAdd : public Command {
 public:
  std::vector<Flag> flags() override {
    std::vector<Flag> all = compile_.with_run_flags_after(
        {{"FILE", &files_, "Reports, traces, models, logs, benchmark JSON, CSV, folders of them, or histories to merge",
          "", true},
         {"--db", &database_, "The history; it is made if absent", "FILE"},
         {"--commit", &commit_, "The commit that was measured", "SHA"},
         {"--branch", &branch_, "Its branch", "NAME"},
         {"--time,--date", &time_, "When; the default is the file's own date, or else now", "DATE"},
         {"--model", &model_, "The model's name, in place of the file's", "NAME"},
         {"--config", &config_, "The configuration, in place of a report's target, shapes and options", "TEXT"},
         {"--tag", &tags_, "Part of each series' key, such as board=evb3", "NAME=VALUE"},
         {"--tool-version", &versions_, "Recorded, and shown at each change", "NAME=VERSION"},
         {"--log-format", &log_format_path_, "A file of patterns for reading logs, or cvitek (the default)", "FILE"},
         {"--higher-is-better", &higher_, "For these metrics", "GLOB"},
         {"--lower-is-better", &lower_, "For these metrics", "GLOB"},
         {"--exact", &exact_, "These metrics have no noise", "GLOB"},
         {"--noisy", &noisy_, "These metrics vary from run to run", "GLOB"},
         {"--dry-run", &dry_run_, "List what matched, and store nothing"}});
    std::ranges::find(all, "--device", &Flag::names)->help =
        "The device that a log or table is from, or to compile a model for";
    return all;
  }

  Status run() override {
    if (database_.empty() && !dry_run_)
      throw InputError({.what = "--db is required", .fix = "name the history, or add --dry-run"});
    log_format_ = load_log_format(log_format_path_.empty() ? "cvitek" : log_format_path_);
    for (const std::string& path : files_) {
      if (is_history_file(path))
        histories_.push_back(path);
      else if (is_folder(path))
        read_folder(path);
      else if (!read({path, has_log_extension(path) ? moment_in_name(file_name(path)) : std::nullopt}) && !dry_run_)
        throw nothing_in(path);
    }
    require_globs_match();
    return dry_run_ ? list() : store();
  }

 private:
  static InputError nothing_in(const std::string& path) {
    return InputError({.where = path,
                       .what = "holds no results; nothing was stored",
                       .fix = "for a log, give its patterns with --log-format and try them with --dry-run"});
  }

  void read_folder(const std::string& folder) {
    const std::vector<DatedFile> files = find_result_files(folder);
    const bool daily = !files.empty() && files.back().time;
    const auto is_trace = [](const DatedFile& file) { return profile::is_trace(file.path); };
    if (!model_.empty() && !files.empty() && files.front().time == files.back().time &&
        std::ranges::all_of(files, is_trace)) {
      read({folder, files.front().time});  // The ranks of one run.
      return;
    }
    bool found = false;
    for (const DatedFile& file : files) {
      if (!compile_.device.empty() && !file.chip.empty() && file.chip != compile_.device) continue;
      if (daily && !file.time)
        note(file.path + " has no date in its path, so it was left out");
      else if (read(file))
        found = true;
      else if (!dry_run_)
        note(file.path + " gave no results");
    }
    if (!found && (!dry_run_ || files.empty())) throw nothing_in(folder);
  }

  std::vector<Run> runs_in(const std::string& path) {
    if (is_folder(path)) return {run_of_report(open(path, compile_.to_open_options()), path)};
    const std::string extension = file_extension(path);
    if (extension == ".csv" || extension == ".tsv") {
      CsvRuns table = read_results_csv(path);
      if (!table.unused_columns.empty())
        note(str_cat(path, ": not using the columns ", join(table.unused_columns, ", "),
                     " (tag.NAME makes one part of the key)"));
      return std::move(table.runs);
    }
    const bool named_as_other =
        extension == ".json" || extension == ".cbor" || extension == ".gz" || extension == ".onnx";
    if (has_log_extension(path) || (!log_format_path_.empty() && !named_as_other))
      return {run_of_log(read_log(path, log_format_, model_), path)};
    if (auto run = read_benchmark_json(path)) return {std::move(*run)};
    return {run_of_report(open(path, compile_.to_open_options()), path)};
  }

  // Returns whether the file had any result.
  bool read(const DatedFile& file) {
    std::vector<Run> runs = runs_in(file.path);
    if (runs.empty()) runs.push_back({file.path});
    bool found = false;
    for (Run& run : runs) {
      describe(run, file, runs.size() == 1);
      found |= !run.results.empty();
      runs_.push_back(std::move(run));
    }
    return found;
  }

  void describe(Run& run, const DatedFile& file, bool only_run) const {
    if (!commit_.empty() && (only_run || run.commit.empty())) run.commit = commit_;
    if (!branch_.empty()) run.branch = branch_;
    if (!time_.empty() && (only_run || !run.time)) run.time = require_moment(time_, "--time");
    if (!run.time) run.time = file.time;
    // An exact result is the same each night, so only the file's age tells a new run from one added twice.
    std::error_code ignored;
    if (!run.time && run.commit.empty() && run.sequence.empty())
      run.sequence = str_cat(std::filesystem::last_write_time(file.path, ignored).time_since_epoch().count());
    for (const auto& [name, version] : parse_labels(versions_, "--tool-version")) run.versions[name] = version;

    const Labels tags = parse_labels(tags_, "--tag");
    const auto names_one = [&](const Result& result) {
      return result.subject.model == run.results.front().subject.model;
    };
    if (!model_.empty() && !std::ranges::all_of(run.results, names_one))
      throw InputError(
          {.where = file.path, .what = "holds several models, so --model cannot name them", .fix = "use --tag"});
    for (Result& result : run.results) {
      Subject& subject = result.subject;
      if (!model_.empty()) subject.model = model_;
      if (!config_.empty()) subject.config = config_;
      if (subject.device.empty()) subject.device = compile_.device.empty() ? file.chip : compile_.device;
      for (const auto& [name, value] : tags) subject.tags[name] = value;
      const auto any = [&](const std::vector<std::string>& globs) {
        return std::ranges::any_of(globs, [&](const std::string& glob) { return glob_matches(glob, result.metric); });
      };
      if (any(higher_) || any(lower_)) result.traits.better = any(higher_) ? Better::kHigher : Better::kLower;
      if (any(exact_) || any(noisy_)) result.traits.exact = any(exact_);
    }
    run.combine_repeats();
  }

  void require_globs_match() const {
    for (const auto* globs : {&higher_, &lower_, &exact_, &noisy_})
      for (const std::string& glob : *globs) {
        std::vector<std::string> names;
        for (const Run& run : runs_)
          for (const Result& result : run.results)
            if (result.value && std::ranges::count(names, result.metric) == 0) names.push_back(result.metric);
        if (!names.empty() &&
            std::ranges::none_of(names, [&](const std::string& name) { return glob_matches(glob, name); }))
          throw InputError({.what = "no metric matches " + quote(glob), .fix = suggest(glob, names)});
      }
  }

  Status list() const {
    for (const Run& run : runs_) print(listing(run));
    for (const std::string& path : histories_) print(path + ": a history to merge\n");
    return Status::kPassed;
  }

  Status store() const {
    const std::int64_t added = Store(database_, Store::IfAbsent::kCreate).add(runs_, histories_);
    for (const Run& run : runs_)
      for (const Result& result : run.results)
        if (!result.value) note(str_cat(to_string(result.subject), " failed: ", result.failure));
    const std::int64_t known = histories_.empty() ? std::ssize(runs_) - added : 0;
    print(str_cat("Stored ", plural(added, "run"), " in ", database_,
                  known > 0 ? str_cat("; it already had ", known) : "", ".\n"));
    return Status::kPassed;
  }

  std::vector<std::string> files_, tags_, versions_, higher_, lower_, exact_, noisy_;
  std::string database_, commit_, branch_, time_, model_, config_, log_format_path_;
  bool dry_run_ = false;
  CompileFlags compile_;

  LogFormat log_format_;
  std::vector<Run> runs_;
  std::vector<std::string> histories_;
};

const Registration kHistoryAdd({"history add", "Store results, or merge other histories",
                                "tilecheck history add --db perf.db --commit $SHA --tag board=evb3 reports/*.cbor\n"
                                "tilecheck history add --log-format board.format --dry-run daily/",
                                make_command<HistoryAdd>});

}  // namespace
}  // namespace tilecheck::cli
