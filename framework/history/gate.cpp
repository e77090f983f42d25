#include "history/gate.h"

#include <algorithm>
#include <set>

#include "history/branches.h"
#include "history/levels.h"
#include "report/output_metrics.h"

namespace tilecheck::history {
namespace {

// Tells whether a run is part of the newest night, which parallel jobs may have stored as many runs.
class Tonight {
 public:
  Tonight(const StoredHistory& history, const Selection& selection)
      : history_(history), commit_(newest_commit(history.runs, selection)), rerun_(history.runs.size(), false) {
    for (const Series& series : history.series)
      for (std::size_t i = 0; i + 1 < series.points.size(); ++i) rerun_[series.points[i].run] = true;
  }

  bool has(const Series& series) const {
    const std::uint32_t last = series.points.back().run;
    if (!commit_.empty())
      return std::any_of(series.points.rbegin(), series.points.rend(),
                         [&](const Point& point) { return history_.runs[point.run].commit == commit_; });
    return !rerun_[last] &&
           history_.runs.back().time.microseconds - history_.runs[last].time.microseconds < kNightMicroseconds;
  }

 private:
  const StoredHistory& history_;
  std::string commit_;
  std::vector<bool> rerun_;  // Whether the job that made a run has made another since.
};

// The run of the last result, or failure, of each subject.
std::map<Subject, std::uint32_t> last_runs(const StoredHistory& history, bool of_failures) {
  std::map<Subject, std::uint32_t> runs;
  for (const Series& series : history.series)
    if (series.is_failures() == of_failures && (series.points.back().marks & kDropped) == 0)
      runs[series.subject] = std::max(runs[series.subject], series.points.back().run);
  return runs;
}

Policy policy_for(const MetricInfo& metric, const GateOptions& options) {
  // A cosine is the same from run to run but for rounding, and a fall of a few percent is a broken model.
  if (metric.name == kCosineMetric)
    return {metric.better, true,
            [&](double base) { return std::max(allowance(options.tolerances, metric, base), noise_of_cosine(base)); }};
  return {metric.better, metric.exact, [&](double base) { return allowance(options.tolerances, metric, base); },
          options.creep};
}

// A time that was always above zero and now is not comes from a timer that never ran. It is no gain.
bool has_stopped_timing(const Judgement& judgement) {
  const Unit unit = judgement.metric.unit;
  const bool is_time = unit == Unit::kSeconds || (unit == Unit::kCycles && !judgement.series->traits.minor);
  if (!is_time || judgement.metric.better != Better::kLower) return false;
  const std::vector<Point>& points = judgement.points;
  const auto first_zero = std::ranges::find_if(points, [](const Point& point) { return point.value <= 0; });
  return first_zero != points.begin() && first_zero != points.end() &&
         std::all_of(first_zero, points.end(),
                     [](const Point& point) { return point.value <= 0 && (point.marks & kRetired) == 0; });
}

void assess_series(Judgement& judgement, const GateOptions& options) {
  std::vector<Point>& points = judgement.points;
  const auto start =
      std::find_if(points.rbegin(), points.rend(), [](const Point& p) { return (p.marks & kStartsLevel) != 0; });
  if (start != points.rend()) points.erase(points.begin(), start.base() - 1);
  const MetricInfo& metric = judgement.metric;
  judgement.assessment = assess(values_of(points), policy_for(metric, options));
  const auto& latest = judgement.assessment.latest;
  const bool is_recent = latest && latest->begin + (metric.exact ? 1 : kShortestLevel) >= points.size();
  if (judgement.assessment.regression)
    judgement.standing = Standing::kRegressed;
  else if (is_recent && metric.better == (latest->after < latest->before ? Better::kLower : Better::kHigher))
    judgement.standing = Standing::kImproved;
  else if (points.size() < (metric.exact ? 2 : 2 * kShortestLevel))
    judgement.standing = Standing::kNew;
}

}  // namespace

Question gate_question(const Selection& selection) { return {.selection = selection, .adds_tonight = true}; }

std::vector<Judgement> judge_history(const StoredHistory& history, const GateOptions& options) {
  const Tonight tonight(history, options.selection);
  const auto last_results = last_runs(history, false), last_failures = last_runs(history, true);
  const auto is_later = [](const auto& runs, const Series& series) {
    return runs.contains(series.subject) && runs.at(series.subject) > series.points.back().run;
  };
  std::vector<Judgement> judgements;
  std::vector<MetricInfo> metrics;
  for (const Series& series : history.series) {
    if (!selects_leading(options.selection, series)) continue;
    Judgement judgement{.series = &series, .metric = series.info(), .points = series.kept_points()};
    const std::uint8_t marks = series.points.back().marks;
    if (!series.is_failures()) metrics.push_back(judgement.metric);
    if (judgement.points.empty() || (marks & kRetired) != 0) continue;
    if (series.is_failures()) {
      if ((marks & kDropped) != 0 || is_later(last_results, series) || !tonight.has(series)) continue;
      judgement.standing = Standing::kCrashed;
    } else if (!tonight.has(series) || is_later(last_failures, series)) {
      judgement.standing = Standing::kMissing;
    } else if (has_stopped_timing(judgement)) {
      judgement.standing = Standing::kMissing;
      judgement.is_untimed = true;
    } else {
      assess_series(judgement, options);
    }
    judgements.push_back(std::move(judgement));
  }
  require_all_apply(options.tolerances, metrics);
  return judgements;
}

std::vector<Judgement> count_failures_once(std::vector<Judgement> judgements) {
  std::map<Subject, const Series*> failed;
  for (const Judgement& judgement : judgements)
    if (judgement.standing == Standing::kCrashed) failed[judgement.series->subject] = judgement.series;
  std::set<const Series*> told;
  for (Judgement& judgement : judgements) {
    const auto cause = failed.find(judgement.series->subject);
    if (judgement.standing != Standing::kMissing || judgement.is_untimed || cause == failed.end()) continue;
    judgement.failures = cause->second;
    told.insert(cause->second);
  }
  std::erase_if(judgements, [&](const Judgement& judgement) { return told.contains(judgement.series); });
  return judgements;
}

std::vector<Change> changes_of(const Series& series) {
  Judgement judgement{.series = &series, .metric = series.info(), .points = series.kept_points()};
  const std::size_t count = judgement.points.size();
  std::vector<Change> changes = find_changes(values_of(judgement.points), judgement.metric.exact);
  if (count == 0) return changes;
  assess_series(judgement, {});
  if (!judgement.assessment.regression) return changes;
  Change regression = *judgement.assessment.regression;
  const std::size_t before_accepted_level = count - judgement.points.size();
  regression.begin += before_accepted_level;
  regression.reference += before_accepted_level;
  const auto is_the_same = [&](const Change& step) {
    return step.begin > regression.reference && (step.after > step.before) == (regression.after > regression.before) &&
           (regression.kind != Change::Kind::kJump || step.begin >= regression.begin);
  };
  if (std::ranges::none_of(changes, is_the_same))
    changes.insert(std::ranges::upper_bound(changes, regression.begin, {}, &Change::begin), regression);
  return changes;
}

PointMark acceptance_of(const Judgement& judgement, const StoredHistory& history, const GateOptions& options) {
  const Series& series = *judgement.series;
  const Assessment& assessment = judgement.assessment;
  if (!assessment.regression) return {series.id, history.runs[series.points.back().run].id, kRetired};
  // The new level keeps the points that it already has, so its noise is known at once.
  const bool crept = assessment.regression->kind == Change::Kind::kCreep;
  std::size_t begin =
      crept ? judgement.points.size() - kShortestLevel : assessment.latest.value_or(*assessment.regression).begin;
  // After a climb in quick steps, those points may hold a regression of their own.
  const std::vector<double> values = values_of(judgement.points);
  while (const auto left = assess(std::span(values).subspan(begin), policy_for(judgement.metric, options)).regression)
    begin += left->begin;
  return {series.id, history.runs[judgement.points[begin].run].id, kStartsLevel};
}

}  // namespace tilecheck::history
