// Applies a rule to a report.
#pragma once

#include "check/rule.h"
#include "check/snapshot.h"

namespace tilecheck {

struct Verdict {
  bool passed = false;
  // The figure, its device and the limit on one line; after a failure, the ops or tensors responsible below it.
  std::string message;
  bool notable = false;  // A pass that says something, such as a figure that differs from its baseline.
};

// Throws InputError if the rule cannot be judged: an unknown metric or unit, a filter that matches nothing, or a
// measured baseline from other hardware. A rule that needs a baseline fails if there is none or it lacks the metric.
Verdict judge(const Rule& rule, const Report& report, const Snapshot* baseline = nullptr);
Verdict judge(const Rule& rule, const Report& report, const Report& baseline);

// Whether the model fits the device's memory, and if not, what fills it.
Verdict judge_fit(const Report& report);

// For a baseline that comes without rules: no leading metric that both have may get worse.
std::vector<Rule> default_baseline_rules(const Report& report, const Snapshot& baseline);

}  // namespace tilecheck
