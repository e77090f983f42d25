// The viewer's private route for what `tilecheck diff` prints.
#include <cmath>

#include "check/diff.h"
#include "report/metrics.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

void write_figure(const char* key, std::optional<double> value, const MetricInfo& metric, TreeWriter& out) {
  if (value) out.field(key, *value).field(std::string(key) + "Text", format_value(*value, metric));
}

void write_change(std::optional<double> before, std::optional<double> after, const MetricInfo& metric,
                  TreeWriter& out) {
  const double change = after.value_or(0) - before.value_or(0);
  write_figure("before", before, metric, out);
  write_figure("after", after, metric, out);
  out.field("change", change).field("changeText", (change < 0 ? "−" : "+") + format_value(std::abs(change), metric));
}

void write_comparison(const Request& request, TreeWriter& out) {
  const auto base = find_profile(request, "base_"), exp = find_profile(request, "exp_");
  if (!base || !exp) throw InputError({.what = "one of the two reports is gone", .fix = "reload the page"});
  const Diff diff =
      diff_snapshots(take_snapshot(base->report, Coverage::kFull), take_snapshot(exp->report, Coverage::kFull));
  out.begin_object().field("mismatch", hardware_mismatch(diff.before, diff.after));
  out.key("onlyBefore").list(diff.only_before).key("onlyAfter").list(diff.only_after).key("metrics").begin_array();
  for (const MetricChange& change : diff.metrics) {
    const Better better = change.metric.better;
    out.begin_object()
        .field("name", change.metric.name)
        .field("changed", change.changed())
        .field("exact", change.metric.exact);
    out.field("worseSign", better == Better::kNeither ? 0 : better == Better::kLower ? 1 : -1);
    write_change(change.before, change.after, change.metric, out);
    out.key("rows").begin_array();
    for (const RowChange& row : change.rows) {
      write_change(row.before, row.after, change.metric,
                   out.begin_object().field("name", row.name).field("type", row.type));
      out.end();
    }
    out.end().end();
  }
  out.end().end();
}

const RouteRegistration kCompareRoutes = {{"viewer/compare", write_comparison}};

}  // namespace
}  // namespace tilecheck::views
