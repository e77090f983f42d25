// The viewer's private routes for a history: what `history gate` and `history changes` print.
#include <algorithm>

#include "check/diff.h"
#include "core/text.h"
#include "history/branches.h"
#include "history/gate.h"
#include "report/metrics.h"
#include "views/routes.h"
#include "views/viewer/comparison.h"

namespace tilecheck::views {
namespace {

using namespace history;

// Opened for each request, so a reload shows the newest night.
Store open_store(const Request& request) {
  for (const std::string& path : request.catalog.histories())
    if (name_of_path(path) == request.text("history")) return Store(path);
  throw InputError(
      {.what = str_cat("the history ", quote(request.text("history")), " is gone"), .fix = "reload the page"});
}

// The branch that the request names, or else the main one.
std::string chosen_branch(const Request& request, const std::vector<std::string>& branches) {
  if (branches.empty()) throw InputError({.what = "the history has no run", .fix = "store one with `history add`"});
  const auto asked = request.parameters.find("branch");
  if (asked == request.parameters.end()) return branches.front();
  if (std::ranges::count(branches, asked->second) > 0) return asked->second;
  throw InputError(
      {.what = "no run is stored on branch " + quote(asked->second), .fix = suggest(asked->second, branches)});
}

StoredHistory answer_on_branch(const Store& store, Question question, const std::string& branch) {
  question.selection.branch = branch;
  question.runs = branch.empty() ? Question::Runs::kUnnamedBranch : Question::Runs::kLine;
  return history::answer(store, question);
}

const char* word_of(Standing standing) {
  switch (standing) {
    case Standing::kNew: return "new";
    case Standing::kSteady: return "steady";
    case Standing::kImproved: return "improved";
    case Standing::kRegressed: return "regressed";
    case Standing::kMissing: return "missing";
    case Standing::kCrashed: break;
  }
  return "failed";
}

void write_judgement(const Judgement& judgement, const StoredHistory& line, const Store& store, TreeWriter& out) {
  const Series& series = *judgement.series;
  out.begin_object().field("subject", to_string(series.subject)).field("metric", series.metric);
  out.field("id", series.id).field("figures", series.traits.figures).field("fails", judgement.fails());
  out.field("standing", word_of(judgement.failures != nullptr ? Standing::kCrashed : judgement.standing));
  if (!series.is_failures()) {
    const double latest = judgement.points.back().value;
    out.field("latest", latest).field("latestText", format_value(latest, judgement.metric));
  }
  out.field("verdict", explain_judgements({judgement}, line, store).front().cases.front().message).end();
}

void write_history_overview(const Request& request, TreeWriter& out) {
  const Store store = open_store(request);
  const std::vector<std::string> branches = branches_of(store.read().runs());
  const std::string branch = chosen_branch(request, branches);
  const StoredHistory line = answer_on_branch(store, gate_question({}), branch);
  out.begin_object().field("branch", branch).key("branches").list(branches);
  out.field("runs", line.runs.size()).field("newest", run_name(line.runs.back())).key("series").begin_array();
  for (const Judgement& judgement : count_failures_once(judge_history(line, {})))
    write_judgement(judgement, line, store, out);
  out.end().end();
}

void write_series(const Request& request, TreeWriter& out) {
  const Store store = open_store(request);
  const std::string branch = chosen_branch(request, branches_of(store.read().runs()));
  const std::int64_t id = request.integer("series");
  const auto is_asked = [&](const HistorySelection& /*all*/, const Series& each) { return each.id == id; };
  const StoredHistory line = answer_on_branch(store, {.wants = is_asked}, branch);
  if (line.series.empty()) throw InputError({.what = "this series is gone", .fix = "reload the page"});
  const Series& series = line.series.front();
  const std::vector<Point> points = series.kept_points();
  const MetricInfo metric = series.info();
  out.begin_object().field("unit", series.traits.unit).field("exact", metric.exact).key("points").begin_array();
  for (const Point& point : points) {
    const StoredRun& run = line.runs[point.run];
    out.begin_object().field("run", run_name(run)).field("time", to_string(run.time)).field("value", point.value);
    out.field("text", format_value(point.value, metric)).field("accepted", (point.marks & kStartsLevel) != 0);
    if (run.snapshot != 0) out.field("comparable", run.id);
    if (run.report != 0) out.field("report", name_of_kept_report(request.text("history"), run.id));
    out.end();
  }
  out.end().key("changes").begin_array();
  for (const Change& change : changes_of(series)) {
    const StoredRun &before = line.runs[points[change.reference].run], &after = line.runs[points[change.begin].run];
    out.begin_object().field("begin", change.begin).field("before", change.before).field("after", change.after);
    out.field("commits", commit_range(before, after)).field("text", format_change(change.before, change.after, metric));
    out.field("beforeText", format_beside(change.before, change.after, metric));
    out.field("afterText", format_beside(change.after, change.before, metric));
    out.field("effect", effect_of(change.after - change.before, metric));
    out.field("versions", version_changes(before, after))
        .field("ops", blame_between(store, before, after, metric.name));
    if (before.snapshot != 0 && after.snapshot != 0)
      out.key("runs").begin_array().value(before.id).value(after.id).end();
    out.end();
  }
  out.end().end();
}

void compare_runs(const Request& request, TreeWriter& out) {
  const Store store = open_store(request);
  const StoredRuns runs = store.read().runs();
  const auto run_for = [&](const char* key) {
    const auto run = std::ranges::find(runs, request.integer(key), &StoredRun::id);
    if (run == runs.end() || run->snapshot == 0)
      throw InputError({.what = str_cat("the history holds no report of run ", request.integer(key))});
    return *run;
  };
  const StoredRun before = run_for("before"), after = run_for("after");
  write_comparison(diff_of_runs(store, before, after), {run_name(before), run_name(after)}, false, out);
}

const RouteRegistration kHistoryRoutes = {
    {"viewer/history", write_history_overview}, {"viewer/series", write_series}, {"viewer/runs", compare_runs}};

}  // namespace
}  // namespace tilecheck::views
