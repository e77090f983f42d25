// The gate's judgements in words.
#include <algorithm>

#include "check/diff.h"
#include "core/format.h"
#include "core/text.h"
#include "history/gate.h"
#include "history/levels.h"
#include "report/metrics.h"

namespace tilecheck::history {
namespace {

std::string short_commit(const std::string& commit) {
  constexpr std::size_t kHashLength = 40, kShown = 12;
  const bool is_hash =
      commit.size() >= kHashLength && commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? commit.substr(0, kShown) : commit;
}

std::string figure(const Judgement& judgement, double value, std::optional<double> beside = std::nullopt) {
  const Series& series = *judgement.series;
  std::vector<std::string> label{series.subject.device, series.traits.figures};
  std::erase(label, "");
  return str_cat(series.metric, " is ", format_beside(value, beside.value_or(value), judgement.metric),
                 label.empty() ? "" : " (" + join(label, ", ") + ")");
}

std::string describe_change(const Judgement& judgement, const Change& change, const StoredHistory& history,
                            const Store& store) {
  const auto run_at = [&](std::size_t point) -> const StoredRun& { return history.runs[judgement.points[point].run]; };
  const MetricInfo& metric = judgement.metric;
  std::string text =
      str_cat(figure(judgement, change.after, change.before), ", ", judgement.fails() ? "worse" : "better", " than ",
              format_beside(change.before, change.after, metric), " (",
              format_change(change.before, change.after, metric), ")");
  const StoredRun& reference = run_at(change.reference);
  const StoredRun& newest = run_at(judgement.points.size() - 1);
  if (change.kind == Change::Kind::kCreep)
    text += ". It has crept there since " + run_name(reference) + ".\n";
  else
    text += str_cat(", since ", commit_range(run_at(change.begin - 1), run_at(change.begin)), " (",
                    plural(static_cast<std::int64_t>(judgement.points.size() - change.begin), "run"), ").\n");
  if (change.kind == Change::Kind::kStep && change.begin < kShortestLevel && !metric.exact)
    text += "Few runs came before it. If they were wrong, drop them with `history accept --drop --commit SHA`.\n";
  if (change.kind == Change::Kind::kIntermittent)
    text += "It comes and goes: some of those runs are as good as before.\n";
  else if (change.kind == Change::Kind::kJump)
    text += "That is too few runs for a new level, but far outside the noise.\n";
  else if (change.kind == Change::Kind::kStep && change.reference + 1 < change.begin)
    text += "It took more than one step, from its best at " + run_name(reference) + ".\n";
  if (const std::string versions = version_changes(reference, newest); !versions.empty())
    text += "Versions: " + versions + ".\n";
  return text + blame_between(store, reference, newest, metric.name);
}

std::string describe_failure(const Series& failures, const StoredHistory& history) {
  const std::uint32_t run = failures.kept_points().back().run;
  return str_cat("It failed at ", run_name(history.runs[run]), ": ", failures.failures.at(run));
}

std::string message_of(const Judgement& judgement, const StoredHistory& history, const Store& store) {
  const Point& last = judgement.points.back();
  const MetricInfo& metric = judgement.metric;
  const Assessment& assessment = judgement.assessment;
  switch (judgement.standing) {
    case Standing::kCrashed: return describe_failure(*judgement.series, history);
    case Standing::kMissing:
      if (judgement.is_untimed)
        return str_cat(figure(judgement, last.value), " at ", run_name(history.runs[last.run]),
                       ", so nothing was timed.");
      return str_cat(judgement.failures != nullptr ? describe_failure(*judgement.failures, history) + "\n" : "",
                     metric.name, " is missing from ", run_name(history.runs.back()), ". The last result is from ",
                     run_name(history.runs[last.run]), ": ", figure(judgement, last.value), ".");
    case Standing::kRegressed: return describe_change(judgement, *assessment.regression, history, store);
    case Standing::kImproved: return describe_change(judgement, *assessment.latest, history, store);
    case Standing::kNew:
      return str_cat(figure(judgement, last.value), ", with only ", plural(std::ssize(judgement.points), "run"),
                     " to go by.");
    case Standing::kSteady: break;
  }
  if (metric.exact) {
    const bool same = judgement.points[judgement.points.size() - 2].value == last.value;
    return figure(judgement, last.value) + (same ? ", unchanged." : ", within its tolerance.");
  }
  return str_cat(figure(judgement, last.value), "; its level is ", format_value(assessment.level, metric),
                 " with noise of ", format_value(assessment.noise, metric), ".");
}

}  // namespace

std::string run_name(const StoredRun& run) {
  return run.commit.empty() ? to_string(run.time) : short_commit(run.commit);
}

std::string commit_range(const StoredRun& before, const StoredRun& after) {
  return run_name(before) + ".." + run_name(after);
}

std::string version_changes(const StoredRun& before, const StoredRun& after) {
  Labels both = before.versions;
  both.insert(after.versions.begin(), after.versions.end());
  std::vector<std::string> changes;
  for (const auto& entry : both) {
    const auto in = [&](const StoredRun& run) {
      return run.versions.contains(entry.first) ? run.versions.at(entry.first) : "none";
    };
    if (in(before) != in(after)) changes.push_back(str_cat(entry.first, " ", in(before), " -> ", in(after)));
  }
  return join(changes, ", ");
}

Diff diff_of_runs(const Store& store, const StoredRun& before, const StoredRun& after) {
  const Reader reader = store.read();
  return diff_snapshots(decode_snapshot(reader.snapshot(before.snapshot), before.source),
                        decode_snapshot(reader.snapshot(after.snapshot), after.source));
}

std::string blame_between(const Store& store, const StoredRun& before, const StoredRun& after,
                          const std::string& metric) {
  if (before.snapshot == 0 || after.snapshot == 0) return "";
  const Diff diff = diff_of_runs(store, before, after);
  const auto change =
      std::ranges::find_if(diff.metrics, [&](const MetricChange& each) { return each.metric.name == metric; });
  return change == diff.metrics.end() ? "" : blame(*change);
}

std::vector<SuiteResult> explain_judgements(const std::vector<Judgement>& judgements, const StoredHistory& history,
                                            const Store& store) {
  std::vector<SuiteResult> suites;
  for (const Judgement& judgement : judgements) {
    const std::string subject = to_string(judgement.series->subject);
    if (suites.empty() || suites.back().name != subject) suites.push_back({subject});
    suites.back().cases.push_back({judgement.series->is_failures() ? "runs" : judgement.metric.name,
                                   judgement.fails() ? Outcome::kFailed : Outcome::kPassed,
                                   message_of(judgement, history, store), judgement.standing == Standing::kImproved});
  }
  return suites;
}

}  // namespace tilecheck::history
