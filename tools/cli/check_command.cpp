#include <algorithm>
#include <set>
#include <thread>

#include "check/rules_file.h"
#include "check/snapshot.h"
#include "cli/check_job.h"
#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

constexpr const char* kDefaultRulesFile = "tilecheck.rules";
constexpr std::int64_t kDefaultRepeat = 30;

// The command line wins over the file.
CompileFlags merged(const ModelSettings& settings, const std::string& device, CompileFlags flags) {
  const auto put_first = [](std::vector<std::string>& own, const std::vector<std::string>& from_file) {
    std::vector<std::string> kept = from_file;
    for (const std::string& given : own)
      std::erase_if(kept,
                    [&](const std::string& entry) { return split(entry, '=').front() == split(given, '=').front(); });
    own.insert(own.begin(), kept.begin(), kept.end());
  };
  flags.device = device;
  put_first(flags.dims, settings.dims);
  put_first(flags.shapes, settings.shapes);
  put_first(flags.options, settings.options);
  put_first(flags.plugins, settings.plugins);
  if (flags.target.empty()) flags.target = settings.target;
  if (flags.precision.empty()) flags.precision = settings.precision;
  if (!flags.ipus) flags.ipus = settings.ipus;
  if (!flags.tiles) flags.tiles = settings.tiles;
  if (!flags.threads) flags.threads = settings.threads;
  if (!flags.warmup) flags.warmup = settings.warmup;
  if (!flags.repeat) flags.repeat = settings.repeat;
  return flags;
}

// A rule on time needs a run, except where time follows from the compiler's cycles.
bool needs_run(const CheckJob& job) {
  const std::string& device = job.flags.device;
  return !device.empty() && device != "ipu-model" && device != "none" &&
         std::ranges::any_of(job.rules, [](const Rule& rule) { return rule.query.metric.starts_with("time."); });
}

// Errors go to standard error, and verdicts to standard output.
void print_result(SuiteResult result) {
  SuiteResult errors{result.name};
  const auto is_error = [](const CaseResult& each) { return each.outcome > Outcome::kFailed; };
  std::ranges::copy_if(result.cases, std::back_inserter(errors.cases), is_error);
  std::erase_if(result.cases, is_error);
  print(to_text(result));
  if (!errors.cases.empty()) note(trim(to_text(errors)));
}

class Check : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(results_.after(
        {{"FILE", &files_, "Models, executables, reports or traces. With none, the models that the rules file lists"},
         {"--rules", &rules_files_, "A rules file; with no FILE, tilecheck.rules is the default", "FILE"},
         {"--expect", &expectations_, "A rule, such as 'memory.max_tile <= 560 KiB'", "RULE"},
         {"--baseline", &baseline_, "A snapshot, report, trace or model to compare with, or a folder of snapshots",
          "PATH"},
         {"--accept", &accept_, "Write the baselines from this run, to accept an intended change"},
         {"--only", &only_, "Check only the rules file's models whose names match", "GLOB"},
         {"-j,--jobs", &threads_, "Models to compile at once; the default is one for each core", "N"}}));
  }

  Status run() override {
    if (threads_ && *threads_ < 1) throw InputError({.where = "--jobs", .what = "must be at least 1"});
    const std::vector<CheckJob> jobs = plan();
    // Results are printed in the order of the jobs, each as soon as those before it are in.
    std::vector<std::optional<SuiteResult>> ready(jobs.size());
    std::size_t printed = 0, done = 0;
    const auto finished = [&](std::size_t index, const SuiteResult& result) {
      if (jobs.size() > 1 && errors_are_terminal())
        note(str_cat("[", ++done, "/", jobs.size(), "] ", result.name, ": ", tally_line({result})));
      ready[index] = result;
      for (; printed < ready.size() && ready[printed]; ++printed) print_result(*ready[printed]);
    };
    const auto results = run_check_jobs(jobs, threads_.value_or(std::thread::hardware_concurrency()), finished);
    print(tally_line(results) + "\n");
    return results_.write(results, "tilecheck");
  }

 private:
  std::vector<CheckJob> plan() {
    const auto is_rules = [](const std::string& file) { return file_extension(file) == ".rules"; };
    std::ranges::copy_if(files_, std::back_inserter(rules_files_), is_rules);
    std::erase_if(files_, is_rules);
    if (files_.empty() && rules_files_.empty() && file_exists(kDefaultRulesFile)) rules_files_ = {kDefaultRulesFile};

    std::vector<RulesFile> rules_files;
    for (const std::string& path : rules_files_) rules_files.push_back(read_rules_file(path));
    for (const std::string& text : expectations_) extra_rules_.push_back(Rule::parse(text));
    ModelSettings settings;
    for (const RulesFile& file : rules_files) {
      if (!file.models.empty() && !files_.empty())
        throw InputError(
            {.what = "the rules file lists its own models, so it takes no FILE", .fix = "pick some with --only"});
      if (!file.models.empty()) continue;
      extra_rules_.insert(extra_rules_.end(), file.rules.begin(), file.rules.end());
      compile_ = merged(file.settings, compile_.device, compile_);
      if (!file.settings.devices.empty()) settings.devices = file.settings.devices;
    }

    for (const std::string& file : files_) add_jobs({file_stem(file), file, settings}, "");
    std::vector<std::string> names;
    for (const RulesFile& file : rules_files)
      for (const GatedModel& model : file.models) {
        names.push_back(model.name);
        if (only_.empty() || glob_matches(only_, model.name)) add_jobs(model, file.baselines);
      }
    if (!only_.empty() && (jobs_.empty() || names.empty()))
      throw InputError({.where = "--only", .what = "no section matches " + quote(only_), .fix = suggest(only_, names)});
    if (jobs_.empty())
      throw InputError({.what = "there is nothing to check", .fix = "name a FILE, or list models in tilecheck.rules"});
    if (accept_) require_own_baselines();
    return jobs_;
  }

  // One job for each device. `folder` holds the baselines of a rules file's models, and is empty for a FILE.
  void add_jobs(const GatedModel& model, std::string folder) {
    std::vector<std::string> devices = model.settings.devices;
    if (!compile_.device.empty() || devices.empty()) devices = {compile_.device};
    const bool listed = !folder.empty();
    if (!baseline_.empty() && (listed || is_folder(baseline_) || baseline_.ends_with('/'))) folder = baseline_;
    if (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
    for (const std::string& device : devices) {
      const std::string device_name = device.empty() ? "ipu-model" : device;
      CheckJob job{.name = str_cat(listed ? model.name : model.file, devices.size() > 1 ? " on " + device : ""),
                   .file = model.file,
                   .flags = merged(model.settings, device, compile_),
                   .rules = model.rules,
                   .baseline = folder.empty() ? baseline_
                                              : str_cat(folder, "/", file_name_part(model.name), ".",
                                                        file_name_part(device_name), ".json"),
                   .baseline_given = !baseline_.empty(),
                   .accept = accept_};
      job.rules.insert(job.rules.end(), extra_rules_.begin(), extra_rules_.end());
      if (!job.flags.repeat && needs_run(job)) job.flags.repeat = kDefaultRepeat;
      jobs_.push_back(std::move(job));
    }
  }

  void require_own_baselines() const {
    std::set<std::string> paths;
    for (const CheckJob& job : jobs_) {
      if (job.baseline.empty())
        throw InputError({.where = "--accept", .what = "there is no baseline to write", .fix = "add --baseline FILE"});
      if (!paths.insert(job.baseline).second)
        throw InputError({.where = "--accept",
                          .what = "two results would both be written to " + job.baseline,
                          .fix = "give --baseline a folder (end it with /), and the files different names"});
    }
  }

  std::vector<std::string> files_, rules_files_, expectations_;
  std::string baseline_, only_;
  bool accept_ = false;
  std::optional<std::int64_t> threads_;
  CompileFlags compile_;
  ResultFiles results_;

  std::vector<Rule> extra_rules_;  // For every job.
  std::vector<CheckJob> jobs_;
};

const Registration kCheck({"check", "Apply rules to models, reports or traces",
                           "tilecheck check resnet50.onnx --dim batch=1 --expect 'memory.max_tile <= 560 KiB'\n"
                           "tilecheck check new.cbor --baseline old.cbor --expect 'cycles.total <= baseline + 1%'\n"
                           "tilecheck check --rules tilecheck.rules --junit results.xml --markdown summary.md",
                           make_command<Check>});

}  // namespace
}  // namespace tilecheck::cli
