// One unit of `tilecheck check`: a file on a device, with its rules and its baseline.
#pragma once

#include <tilecheck/results.h>
#include "check/rule.h"
#include "cli/compile_flags.h"

namespace tilecheck::cli {

struct CheckJob {
  std::string name;
  std::string file;
  CompileFlags flags;
  std::vector<Rule> rules;
  std::string baseline;         // A snapshot, report, trace or model; empty if there is none.
  bool baseline_given = false;  // On the command line, so it is to be used even if no rule mentions it.
  bool accept = false;          // Make this result the baseline.
};

// Runs jobs in parallel, then those that measure time one by one. An error in one becomes its result.
// `finished` is called as each ends, one call at a time, with the job's index.
std::vector<SuiteResult> run_check_jobs(const std::vector<CheckJob>& jobs, std::size_t threads,
                                        const std::function<void(std::size_t, const SuiteResult&)>& finished);

// The flags of every command that judges, and the exit status that goes with its results.
struct ResultFiles {
  std::string junit, markdown;

  std::vector<Flag> after(std::vector<Flag> own);
  Status write(const std::vector<SuiteResult>& results, const std::string& title) const;
};

}  // namespace tilecheck::cli
