// The regression gate: judges each series at its newest run.
#pragma once

#include <tilecheck/results.h>
#include "check/amount.h"
#include "check/diff.h"
#include "history/assess.h"
#include "history/question.h"

namespace tilecheck::history {

struct GateOptions {
  Selection selection{};
  std::vector<MetricTolerance> tolerances{};
  double creep = kDefaultCreep;
};

enum class Standing : std::uint8_t { kNew, kSteady, kImproved, kRegressed, kMissing, kCrashed };

struct Judgement {
  const Series* series = nullptr;
  Standing standing = Standing::kSteady;
  MetricInfo metric{};
  std::vector<Point> points{};  // Since the last accepted level; the assessment's indexes are into these.
  Assessment assessment{};
  bool is_untimed = false;           // Missing, in that its newest time is zero or less.
  const Series* failures = nullptr;  // Of its subject, if it is missing because of the newest of them.

  bool fails() const { return standing >= Standing::kRegressed; }
};

// What the gate needs to read.
Question gate_question(const Selection& selection);
// `history` is the answer to that, and has to outlive the result.
std::vector<Judgement> judge_history(const StoredHistory& history, const GateOptions& options);

// A failure, and the results that are missing because of it, are one event. This leaves the latter, which then say why.
std::vector<Judgement> count_failures_once(std::vector<Judgement> judgements);

// The steps of a series' kept points, and any later regression that fails the gate before it has become a step.
std::vector<Change> changes_of(const Series& series);

// One suite for each subject. `store` has the snapshots that name the ops responsible.
std::vector<SuiteResult> explain_judgements(const std::vector<Judgement>& judgements, const StoredHistory& history,
                                            const Store& store);

// The mark that makes a failing series pass: its present level becomes the reference, or it is no longer expected.
PointMark acceptance_of(const Judgement& judgement, const StoredHistory& history, const GateOptions& options);

// "abc1234..def5678", or the times of the runs if they have no commits.
std::string commit_range(const StoredRun& before, const StoredRun& after);
std::string run_name(const StoredRun& run);  // Its short commit, or its time.
// "sdk 1.4 -> 1.5" for each version that differs; empty if none does.
std::string version_changes(const StoredRun& before, const StoredRun& after);
// Of two runs that were stored from reports.
Diff diff_of_runs(const Store& store, const StoredRun& before, const StoredRun& after);
// The ops behind a change between two runs, or "" if they were not stored from reports.
std::string blame_between(const Store& store, const StoredRun& before, const StoredRun& after,
                          const std::string& metric);

}  // namespace tilecheck::history
