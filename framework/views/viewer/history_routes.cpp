// The viewer's private routes for a history: what `history gate` and `history changes` print.
#include <algorithm>

#include "check/diff.h"
#include "core/text.h"
#include "history/gate.h"
#include "report/metrics.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

using namespace history;

// Opened for each request, so a reload shows the newest night.
Store open_store(const Request& request) {
  const std::vector<std::string>& paths = request.catalog.histories();
  const std::int64_t index = request.integer("history");
  if (index < 0 || index >= std::ssize(paths)) throw InputError({.what = "there is no such history"});
  return {paths[index], Store::IfAbsent::kFail};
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

void write_history_overview(const Request& request, TreeWriter& out) {
  const Store store = open_store(request);
  const StoredHistory all = narrow(store.load(), {});
  out.begin_object().field("runs", all.runs.size()).field("newest", run_name(all.runs.back()));
  out.field("branch", all.runs.back().branch).key("series").begin_array();
  for (const Judgement& judgement : judge_history(all, {})) {
    const Series& series = *judgement.series;
    out.begin_object()
        .field("id", series.id)
        .field("subject", to_string(series.subject))
        .field("metric", series.metric);
    out.field("figures", series.traits.figures).field("standing", word_of(judgement.standing));
    out.field("fails", judgement.fails());
    out.field("latest", series.is_failures() ? "" : format_value(judgement.points.back().value, judgement.metric));
    out.field("verdict", explain_judgements({judgement}, all, store).front().cases.front().message).end();
  }
  out.end().end();
}

void write_series(const Request& request, TreeWriter& out) {
  const Store store = open_store(request);
  const StoredHistory all = narrow(store.load(), {});
  const auto series = std::ranges::find(all.series, request.integer("series"), &Series::id);
  if (series == all.series.end()) throw InputError({.what = "this series is gone", .fix = "reload the page"});
  const std::vector<Point> points = series->kept_points();
  const MetricInfo metric = series->info();
  out.begin_object().field("unit", series->traits.unit).field("exact", metric.exact).key("points").begin_array();
  for (const Point& point : points) {
    const StoredRun& run = all.runs[point.run];
    out.begin_object().field("run", run_name(run)).field("time", to_string(run.time)).field("value", point.value);
    out.field("text", format_value(point.value, metric)).field("accepted", (point.marks & kStartsLevel) != 0).end();
  }
  out.end().key("changes").begin_array();
  for (const Change& change : find_changes(values_of(points), metric.exact)) {
    const StoredRun &before = all.runs[points[change.reference].run], &after = all.runs[points[change.begin].run];
    const Better gain = change.after < change.before ? Better::kLower : Better::kHigher;
    out.begin_object().field("begin", change.begin).field("before", change.before).field("after", change.after);
    out.field("commits", commit_range(before, after)).field("text", format_change(change.before, change.after, metric));
    out.field("effect", metric.better == Better::kNeither ? "muted" : metric.better == gain ? "better" : "worse");
    out.field("versions", version_changes(before, after))
        .field("ops", blame_between(store, before, after, metric.name));
    out.end();
  }
  out.end().end();
}

const RouteRegistration kHistoryRoutes = {{"viewer/history", write_history_overview}, {"viewer/series", write_series}};

}  // namespace
}  // namespace tilecheck::views
