// Applies one rule to a report. Callers first see to it that the evidence is whole: see evidence.h.
#pragma once

#include <tilecheck/judge.h>

#include "check/rule.h"
#include "check/snapshot.h"

namespace tilecheck {

// A gate refuses a report of smaller inputs than its baseline's. A test that holds both reports may well mean it.
enum class SmallerSizes { kRefused, kAllowed };

// Throws InputError if the rule cannot be judged: an unknown metric or unit, a filter that matches nothing, a measured
// baseline from other hardware, or too much noise. A rule that needs a baseline fails if that lacks the metric.
Verdict judge(const Rule& rule, const Report& report, const Snapshot* baseline = nullptr);
Verdict judge(const Rule& rule, const Report& report, const Report& baseline,
              SmallerSizes smaller = SmallerSizes::kRefused);

// "cycles.total is 900 cycles (toy, simulated)"
std::string figure_clause(const Query& query, const Measurement& found, const Report& report);
// A line with that, and the distance to the rule's fixed limit.
std::string describe_against_limit(const Rule& rule, const Report& report, const Measurement& found);

// For a baseline that comes without rules: the report must have all its metrics, and no leading one may get worse.
Verdict judge_metrics_kept(const Report& report, const Snapshot& baseline);
std::vector<Rule> default_baseline_rules(const Report& report, const Snapshot& baseline);

}  // namespace tilecheck
