// The viewer's private routes for a report's metrics and records. Times are nanoseconds, except in metrics.
#include "core/text.h"
#include "profile/analysis/stages.h"
#include "report/codec.h"
#include "report/fields.h"
#include "report/metrics.h"
#include "report/op_figures.h"
#include "report/shortfall.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

void write_metric(const Report& report, const std::string& query, TreeWriter& out) {
  constexpr std::size_t kMostParts = 12;
  static const std::vector<MetricInfo> kBuiltIn = built_in_metrics();
  const Measurement found = report.measure(query);
  const auto built_in = std::ranges::find(kBuiltIn, found.metric.name, &MetricInfo::name);
  out.begin_object().field("name", query).field("value", found.value).field("text", format_measurement(found));
  out.field("isDeclared", built_in == kBuiltIn.end());
  out.field("description", built_in == kBuiltIn.end() ? found.metric.description : built_in->description);
  out.field("hasShares", parts_are_shares(found));
  out.field("place", found.place).field("context", found.context).key("parts").begin_array();
  for (std::size_t i = 0; i < std::min(found.parts.size(), kMostParts); ++i) {
    const Contribution& part = found.parts[i];
    out.begin_object().field("name", part.name).field("kind", part.kind).field("op", part.op).field("note", part.note);
    out.field("value", part.value).field("text", format_value(part.value, found.metric)).end();
  }
  out.end().end();
}

void write_overview(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  const ReportData& report = profile.report.data();
  out.begin_object().key("warnings").begin_array();
  for (const std::string& warning : report.warnings) out.value(warning);
  for (const auto& [metric, reason] : report.incomplete) out.value(str_cat(metric, " is incomplete: ", reason));
  out.end().key("shortfalls").begin_array();
  for (const Shortfall& shortfall : find_shortfalls(report)) out.value(to_string(shortfall));
  out.end().key("metrics").begin_array();
  for (const auto& [query, value] : profile.report.metrics()) write_metric(profile.report, query, out);
  out.end().key("stages").list(kStageNames).key("steps").begin_array();
  for (const profile::StepRow& step : profile::stage_table(profile.recording()).steps)
    out.begin_object().field("number", step.number).key("host").list(step.host).key("device").list(step.device).end();
  out.end().end();
}

void write_report_without_timeline(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  ReportData report = profile.report.data();
  report.timeline = nullptr;
  report.execution.reset();
  if (report.compilation)
    for (PassRecord& pass : report.compilation->passes) pass.ops.reset();
  write_report(out, report);
}

// The graphs after the passes, which can be many times the size of the rest. One that changed nothing is left out.
void write_passes(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  ReportData report{.device = profile.report.data().device, .compilation = Compilation{}};
  std::vector<PassRecord>& kept = report.compilation->passes;
  if (const auto& compilation = profile.report.data().compilation) {
    for (const PassRecord& pass : compilation->passes) {
      const bool differs =
          pass.ops && (kept.empty() || !kept.back().ops || kept.back().ops->size() != pass.ops->size());
      if (differs || !pass.changes.empty()) kept.push_back(pass);
    }
  }
  write_report(out, report);
}

void write_op_figures(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  out.begin_array();
  for (const MetricByOp& column : metrics_by_op(profile.report)) {
    const MetricInfo& metric = column.metric;
    out.begin_object().field("name", metric.name).field("unit", word_for(metric.unit));
    out.field("unitLabel", metric.unit_label).field("combine", word_for(metric.combine));
    out.field("better", word_for(metric.better)).field("isDeclared", !is_built_in_metric(metric.name));
    out.field("includesNested", column.includes_nested);
    if (column.total) out.field("total", *column.total);
    out.key("values").begin_array();
    for (const std::optional<double> value : column.values) {
      if (value)
        out.value(*value);
      else
        out.null();
    }
    out.end().end();
  }
  out.end();
}

const RouteRegistration kSummaryRoutes = {
    {"viewer/overview", for_report(write_overview)},
    {"viewer/report", for_report(write_report_without_timeline)},
    {"viewer/passes", for_report(write_passes)},
    {"viewer/figures", for_report(write_op_figures)},
};

}  // namespace
}  // namespace tilecheck::views
