#include <tilecheck/gate.h>

#include <algorithm>

#include "cli/compile_flags.h"
#include "cli/input_flags.h"
#include "cli/overwrite.h"
#include "cli/result_files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

// Errors go to standard error, and verdicts to standard output.
void print_subject(const SuiteResult& result, std::size_t index, std::size_t count) {
  if (count > 1 && errors_are_terminal()) note(str_cat("[", index + 1, "/", count, "] ", tally_line({result})));
  SuiteResult verdicts{result.name}, errors{result.name};
  for (const CaseResult& each : result.cases) {
    const bool is_verdict = each.outcome == Outcome::kPassed || each.outcome == Outcome::kFailed;
    (is_verdict ? verdicts : errors).cases.push_back(each);
  }
  print(to_text(verdicts));
  if (!errors.cases.empty()) note(trim(to_text(errors)));
}

class Check : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(results_.after(comparison_.after(
        {{"FILE", &job_.files,
          "Models, executables, reports or traces. With none, the models that the rules file lists"},
         {"--rules", &job_.rules_files, "A rules file; with no FILE, tilecheck.rules is the default", "FILE"},
         {"--expect", &job_.rules, "A rule, such as 'memory.max_tile <= 560 KiB'", "RULE"},
         {"--baseline", &job_.baseline, "A snapshot, report, trace or model to compare with, or a folder of snapshots",
          "PATH"},
         {"--accept", &job_.accept, "Write the baselines from this run, to accept an intended change"},
         {"--only", &job_.only, "Check only the rules file's models whose names match", "GLOB"},
         {"-j,--jobs", &jobs_, "Models to compile at once; the default is one for each core", "N"}})));
  }

  Status run() override {
    const GateResult result = run_gate(to_job());
    print(tally_line(result.suites) + "\n");
    return results_.write(result.suites, "tilecheck");
  }

 private:
  GateJob to_job() const {
    if (jobs_ && *jobs_ < 1) throw InputError({.where = "--jobs", .what = "must be at least 1"});
    GateJob job = job_;
    job.jobs = static_cast<int>(std::min<std::int64_t>(jobs_.value_or(0), INT32_MAX));
    job.format = compile_.format;
    job.device = compile_.device;
    job.options = compile_.settings();
    compile_.warn_of_repeats();
    job.plugins = compile_.plugins;
    job.comparison = comparison_.to_files();
    job.will_read = [this](const std::string& path) {
      refuse_overwrite(results_.junit, path);
      refuse_overwrite(results_.markdown, path);
    };
    job.finished = print_subject;
    job.warn = warn;
    return job;
  }

  GateJob job_;
  std::optional<std::int64_t> jobs_;
  CompileFlags compile_;
  ComparisonFlags comparison_;
  ResultFiles results_;
};

const Registration kCheck(
    {"check", "Apply rules to models, reports or traces",
     "tilecheck check resnet50.onnx --dim batch=1 --expect 'memory.max_tile <= 560 KiB'\n"
     "tilecheck check new.cbor --baseline old.cbor --expect 'cycles.total <= baseline + 1%'\n"
     "tilecheck check int8.onnx --reference float.onnx --dim sequence=1,64 --expect 'accuracy.cosine > 0.99'\n"
     "tilecheck check --rules tilecheck.rules --junit results.xml --markdown summary.md",
     make_command<Check>});

}  // namespace
}  // namespace tilecheck::cli
