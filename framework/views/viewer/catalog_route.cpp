// The viewer's private route for what there is, and which pages each report has the data for.
#include "core/text.h"
#include "profile/analysis/operators.h"
#include "profile/derive.h"
#include "report/timeline/event_times.h"
#include "views/jobs.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

// Whether some op or operator has FLOPs, bytes and a time.
bool has_roofline(const Profile& profile) {
  const Recording& recording = profile.recording();
  return !profile::timeline_is_in_cycles(profile.report) &&
         std::ranges::any_of(recording.events, [&](const Event& event) {
           if (event.kind != EventKind::kOperator || event.work == kNoIndex || event.duration == 0) return false;
           const CallWork& work = recording.works[event.work];
           return work.is_known && work.flops > 0 && work.bytes > 0;
         });
}

void write_data_held(const Profile& profile, TreeWriter& out) {
  static const Compilation kNone;
  const Recording& recording = profile.recording();
  const ReportData& report = profile.report.data();
  const Compilation& compilation = report.compilation ? *report.compilation : kNone;
  const bool is_trace = report.timeline != nullptr;
  const auto has_structure = [](const OpRecord& op) {
    return !op.inputs.empty() || op.sources.size() > 1 || !op.parent.empty();
  };
  const auto has_live_bytes = [](const StepRecord& step) { return step.live.has_value(); };
  out.begin_object().field("trace", is_trace).field("events", recorded_time(recording) > 0);
  out.field("ops", !compilation.ops.empty()).field("graph", std::ranges::any_of(compilation.ops, has_structure));
  out.field("operators", profile::has_kind(recording, EventKind::kOperator) && compilation.ops.empty());
  out.field("ranges", profile::has_kind(recording, EventKind::kRange));
  out.field("kernels", is_trace && profile::has_kind(recording, EventKind::kKernel));
  out.field("roofline", has_roofline(profile)).field("memoryEvents", !recording.memory.empty());
  out.field("memoryPlan", compilation.tiles || !compilation.buffers.empty() || !compilation.memory_spaces.empty() ||
                              !compilation.fits || std::ranges::any_of(compilation.steps, has_live_bytes));
  out.end();
}

void write_profile(const Profile& profile, TreeWriter& out) {
  const ReportData& report = profile.report.data();
  out.field("name", profile.name).field("device", report.device.name);
  out.field("figures", to_string(report.device.figures)).field("hardware", report.device.hardware);
  out.field("model", report.model ? report.model->name : "");
  out.field("inCycles", profile::timeline_is_in_cycles(profile.report));
  write_data_held(profile, out.key("has"));
}

void write_catalog(const Request& request, TreeWriter& out) {
  const Contents contents = request.catalog.contents(request.text("report"));
  const std::vector<Job> jobs = find_jobs(contents);
  std::map<const Profile*, std::pair<const Job*, const JobRank*>> places;
  for (const Job& job : jobs)
    for (const JobRank& rank : job.ranks) places[rank.profile] = {&job, &rank};

  out.begin_object().key("profiles").begin_array();
  for (const Profile& profile : contents.profiles) {
    write_profile(profile, out.begin_object());
    if (const auto place = places.find(&profile); place != places.end()) {
      const auto [job, rank] = place->second;
      out.field("job", job->ranks.front().profile->name);
      if (rank->rank) out.field("rank", *rank->rank);
    }
    out.end();
  }
  out.end().key("errors").begin_array();
  for (const UnreadFile& file : contents.unread) out.value(InputError(file.problem).what());
  for (const Job& job : jobs)
    for (const LostRank& lost : job.lost)
      if (std::ranges::count(contents.unclaimed, lost.path) > 0)
        out.value(str_cat("A rank is lost: ", name_of_path(lost.path), " ", lost.why, "."));
  out.end().key("histories").begin_array();
  for (const std::string& path : request.catalog.histories()) out.value(name_of_path(path));
  out.end().end();
}

const RouteRegistration kCatalogRoutes = {{"viewer/catalog", write_catalog}};

}  // namespace
}  // namespace tilecheck::views
