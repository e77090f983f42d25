// One unit of a gate: a file on a device, with its rules and its baseline.
#pragma once

#include <tilecheck/gate.h>

#include "check/rule.h"
#include "check/rules_file.h"

namespace tilecheck {

enum class BaselineUse : std::uint8_t {
  kIfThere,   // Nothing asks for it, but if one was accepted it is checked.
  kRequired,  // The user named it, a rule mentions it, or it is all that a gate with baselines would check.
  kAccept,    // This result becomes the baseline.
};

struct Subject {
  std::string name;
  std::string file;
  std::string device;
  ModelSettings settings;
  std::vector<Rule> rules;
  std::string baseline;  // A snapshot, report, trace or model; empty if there is none.
  BaselineUse baseline_use = BaselineUse::kIfThere;

  RunModel run() const;
  // What to run it on and compare it with, if a rule calls for that.
  std::optional<ComparisonFiles> comparison() const;
};

// Reads the job's rules files. Throws InputError if there is nothing to check.
std::vector<Subject> plan_subjects(const GateJob& job);

// `common` has what every subject of the job shares. An error becomes a result.
SuiteResult check_subject(const Subject& subject, const OpenOptions& common);
// For a subject whose report and baseline are at hand, and so has no files.
SuiteResult check_subject(const Subject& subject, const Report& report, const std::optional<Report>& baseline);

}  // namespace tilecheck
