// The viewer's private routes for what there is and how it went. Times are nanoseconds, except in metrics.
#include "core/text.h"
#include "profile/analysis/communication.h"
#include "profile/analysis/operators.h"
#include "profile/analysis/stages.h"
#include "profile/derive.h"
#include "report/codec.h"
#include "report/metrics.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

void write_profile(const Run& run, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  const ReportData& report = profile.report.data();
  const Compilation* compilation = report.compilation ? &*report.compilation : nullptr;
  out.begin_object().field("run", run.name).field("worker", profile.worker).field("span", profile.span);
  out.field("device", report.device.name)
      .field("figures", to_string(report.device.figures))
      .field("hardware", report.device.hardware);
  out.field("model", report.model ? report.model->name : "")
      .field("inCycles", profile::timeline_is_in_cycles(profile.report));
  if (recording.rank) out.field("rank", *recording.rank);
  out.key("has").begin_object().field("trace", report.timeline != nullptr).field("events", !recording.events.empty());
  out.field("ops", compilation != nullptr && !compilation->ops.empty());
  out.field("operators", profile::has_kind(recording, EventKind::kOperator))
      .field("kernels", profile::has_kind(recording, EventKind::kKernel));
  out.field("tiles", compilation != nullptr && compilation->tiles)
      .field("buffers", compilation != nullptr && !compilation->buffers.empty());
  out.field("memoryEvents", !recording.memory.empty()).end().end();
}

void write_catalog(const Request& request, TreeWriter& out) {
  std::vector<std::string> errors;
  out.begin_object().key("profiles").begin_array();
  for (const std::string& name : request.catalog.run_names()) {
    const auto run = request.catalog.run(name);
    if (!run) continue;
    for (const Profile& profile : run->profiles) write_profile(*run, profile, out);
    errors.insert(errors.end(), run->errors.begin(), run->errors.end());
  }
  out.end().key("errors").list(errors).key("histories").list(request.catalog.histories()).end();
}

void write_metrics(const Report& report, TreeWriter& out) {
  constexpr std::size_t kMostParts = 12;
  const std::vector<MetricInfo> built_in = built_in_metrics();
  out.begin_array();
  for (const auto& [name, value] : report.metrics()) {
    const Measurement found = report.measure(name);
    const auto known = std::ranges::find(built_in, found.metric.name, &MetricInfo::name);
    out.begin_object().field("name", name).field("value", value).field("text", format_measurement(found));
    out.field("description", known == built_in.end() ? found.metric.description : known->description)
        .field("place", found.place);
    out.key("parts").begin_array();
    for (std::size_t i = 0; i < std::min(found.parts.size(), kMostParts); ++i) {
      const Contribution& part = found.parts[i];
      out.begin_object().field("name", part.name).field("kind", part.kind).field("value", part.value);
      out.field("text", format_value(part.value, found.metric)).end();
    }
    out.end().end();
  }
  out.end();
}

void write_overview(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  const ReportData& report = profile.report.data();
  std::vector<std::string> warnings = report.warnings;
  for (const auto& [metric, reason] : report.incomplete)
    warnings.push_back(str_cat(metric, " is incomplete: ", reason));
  write_metrics(profile.report, out.begin_object().key("warnings").list(warnings).key("metrics"));
  out.key("stages").list(kStageNames).key("steps").begin_array();
  for (const profile::StepRow& step : profile::stage_table(profile.recording()).steps) {
    out.begin_object().field("number", step.number).key("host").list(step.host).key("device").list(step.device).end();
  }
  out.end().end();
}

void write_report_without_timeline(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  ReportData report = profile.report.data();
  report.timeline = nullptr;
  if (report.compilation) report.compilation->passes.clear();
  write_report(out, report);
}

void write_communication(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  const auto write_step = [&](const profile::StepOverlap& step) {
    out.begin_object()
        .field("number", step.number)
        .field("duration", step.duration)
        .field("communication", step.communication);
    out.field("computation", step.computation).field("overlap", step.overlap).end();
  };
  const profile::OverlapTable table = profile::overlap_table(profile.recording());
  out.begin_object().key("all");
  write_step(table.all);
  out.key("steps").begin_array();
  for (const profile::StepOverlap& step : table.steps) write_step(step);
  out.end().key("collectives").begin_array();
  for (const profile::CollectiveRow& row : profile::collective_table(profile.recording())) {
    out.begin_object()
        .field("name", row.name)
        .field("onHost", row.is_on_host)
        .field("calls", row.time.calls)
        .field("time", row.time.total);
    if (row.work.known_calls == row.time.calls) out.field("bytes", row.work.bytes);
    out.end();
  }
  out.end().end();
}

const RouteRegistration kSummaryRoutes = {
    {"viewer/catalog", write_catalog},
    {"viewer/overview", for_profile(write_overview)},
    {"viewer/report", for_profile(write_report_without_timeline)},
    {"viewer/communication", for_profile(write_communication)},
};

}  // namespace
}  // namespace tilecheck::views
