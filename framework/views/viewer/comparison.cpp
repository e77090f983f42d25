#include "views/viewer/comparison.h"

#include "report/metrics.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

void write_both_values(std::optional<double> before, std::optional<double> after, const MetricInfo& metric,
                       TreeWriter& out) {
  if (before) out.field("before", *before).field("beforeText", format_beside(*before, after.value_or(*before), metric));
  if (after) out.field("after", *after).field("afterText", format_beside(*after, before.value_or(*after), metric));
}

void write_move(double change, const MetricInfo& metric, TreeWriter& out) {
  out.field("change", change)
      .field("changeText", format_signed(change, metric))
      .field("effect", effect_of(change, metric));
}

void write_changed_row(const RowChange& row, const MetricInfo& metric, TreeWriter& out) {
  out.begin_object().field("name", row.name).field("oldName", row.old_name).field("type", row.type);
  out.field("module", row.module).field("location", row.location);
  out.field("isOp", row.is_op).field("isWaiting", row.is_waiting());
  write_both_values(row.before, row.after, metric, out);
  write_move(row.change(), metric, out);
  out.end();
}

void write_metric_change(const MetricChange& change, TreeWriter& out) {
  const MetricInfo& metric = change.metric;
  const double moved = change.changed() ? change.after - change.before : 0;
  out.begin_object().field("name", metric.name).field("exact", metric.exact);
  write_both_values(change.before, change.after, metric, out);
  out.field("change", moved).field("effect", effect_of(moved, metric));
  out.field("changeText", change.changed() ? format_change(change.before, change.after, metric) : "same");
  out.key("remarks").list(change_remarks(change)).key("rows").begin_array();
  for (const RowChange& row : change.rows) write_changed_row(row, metric, out);
  out.end().key("modules").begin_array();
  for (const ModuleChange& module : change.modules) {
    write_move(module.change, metric, out.begin_object().field("name", module.path));
    out.end();
  }
  out.end().end();
}

void compare_reports(const Request& request, TreeWriter& out) {
  const Profile before = named_profile(request, "before"), after = named_profile(request, "after");
  const Diff diff =
      diff_snapshots(take_snapshot(before.report, Coverage::kFull), take_snapshot(after.report, Coverage::kFull));
  write_comparison(diff, {before.name, after.name}, false, out);
}

const RouteRegistration kCompareRoutes = {{"viewer/compare", compare_reports}};

}  // namespace

void write_comparison(const Diff& diff, const ComparedNames& names, bool explains_all, TreeWriter& out) {
  out.begin_object().field("before", names.before).field("after", names.after);
  out.field("beforeDevice", device_label(diff.before)).field("afterDevice", device_label(diff.after));
  out.field("isSimulated", diff.before.figures == Figures::kSimulated || diff.after.figures == Figures::kSimulated);
  out.field("fits", diff.fits).field("fit", fit_change(diff)).key("remarks").list(diff_remarks(diff));
  out.key("explained").begin_array();
  for (const MetricChange* change : explained_metrics(diff, explains_all)) out.value(change->metric.name);
  out.end().key("unlikeOps").begin_array();
  for (const OpNames& op : diff.unlike_ops)
    out.begin_object().field("before", op.before).field("after", op.after).end();
  out.end().key("metrics").begin_array();
  for (const MetricChange& change : diff.metrics) write_metric_change(change, out);
  out.end().end();
}

}  // namespace tilecheck::views
