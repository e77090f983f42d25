// All that `tilecheck check` does: it applies rules and baselines to files, or to the models that a gate file lists.
//
//   GateResult result = run_gate({.rules_files = {"tilecheck.rules"}});
//   std::cout << result.text();
#pragma once

#include <tilecheck/open.h>
#include <tilecheck/results.h>

#pragma GCC visibility push(default)
namespace tilecheck {

struct GateJob {
  std::vector<std::string> files{};        ///< Whatever open() takes. With none, the models of the rules files.
  std::vector<std::string> rules_files{};  ///< With no files either, tilecheck.rules.
  std::vector<std::string> rules{};
  std::string baseline{};  ///< A snapshot, report, trace or model, or a folder of snapshots.
  bool accept = false;     ///< Write the baselines from this run.
  std::string only{};      ///< A glob of the rules files' sections.
  int jobs = 0;            ///< Models to compile at once; 0 for one on each core.

  // These replace a rules file's settings.
  std::string format{};
  std::string device{};
  std::map<std::string, std::string> options{};  ///< As Options::set() takes them. A dimension may be a list.
  std::vector<std::string> plugins{};

  /// Hears of each file that is to be read, before any is. It may throw to stop the gate.
  std::function<void(const std::string& path)> will_read{};
  /// Hears each subject's result, in order, as soon as those before it are in.
  std::function<void(const SuiteResult& result, std::size_t index, std::size_t count)> finished{};
  std::function<void(const std::string&)> warn{};

  ComparisonFiles comparison{};  ///< For rules on outputs. It too replaces a rules file's settings.
};

struct GateResult {
  std::vector<SuiteResult> suites{};  ///< One for each file, device and listed size.

  bool passed() const { return overall_outcome(suites) == Outcome::kPassed; }
  std::string text() const;
};

/// Throws InputError for a wrong job or rules file. An error in checking one subject becomes its result.
GateResult run_gate(const GateJob& job);

/// The same checks on a report that is at hand. `name` heads the text. Throws InputError for a wrong rule, for one that
/// lacks its baseline, or if there is neither a rule nor a baseline.
GateResult check_report(const std::string& name, const Report& report, const std::vector<std::string>& rules,
                        const std::optional<Report>& baseline = std::nullopt);

}  // namespace tilecheck
#pragma GCC visibility pop
