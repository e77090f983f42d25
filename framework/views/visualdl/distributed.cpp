#include "core/text.h"
#include "profile/analysis/communication.h"
#include "profile/analysis/stages.h"
#include "views/visualdl/format.h"
#include "views/visualdl/views.h"

namespace tilecheck::views::visualdl {
namespace {

using Workers = std::vector<Profile>;

// Every worker that has the span and ran kernels takes part. PyTorch stamps each rank's file with its own time, so
// a worker that lacks the span takes part with the one in the same position among its own.
Handler for_workers(void (*handler)(const Request&, const Workers&, TreeWriter&)) {
  return for_run([=](const Request& request, const Run& run, TreeWriter& out) {
    const auto named = std::ranges::find(run.profiles, request.text("span"), &Profile::span);
    if (named == run.profiles.end()) {
      out.null();
      return;
    }
    const auto position_of = [&](const Profile& profile) {
      return std::ranges::count_if(run.profiles, [&](const Profile& other) {
        return other.worker == profile.worker && other.span < profile.span;
      });
    };
    Workers workers;
    for (const Profile& profile : run.profiles) {
      const bool takes_part = follows_visualdl(profile.recording()) ? profile.span == named->span
                                                                    : position_of(profile) == position_of(*named);
      if (takes_part && profile.recording().format == named->recording().format &&
          supports(profile.recording(), "Distributed"))
        workers.push_back(profile);
    }
    handler(request, workers, out);
  });
}

void write_info(const Request& /*request*/, const Workers& workers, TreeWriter& out) {
  out.begin_array();
  for (const Profile& worker : workers) {
    const Recording& recording = worker.recording();
    const profile::StageTable stages = profile::stage_table(recording);
    const DeviceDescription device = describe_device(worker);
    const Index track = recording.steps.empty() ? 0 : recording.events[recording.steps.front().event].track;
    out.begin_object().field("worker_name", worker.worker).field("process_id", "pid: " + recording.tracks[track].pid);
    out.field("device_id", str_cat("GPU", device.id)).field("name", device.name).field("memory", device.memory);
    out.field("computeCapability", device.compute_capability);
    out.field("utilization", as_text(percent(stages.step_device.total, stages.step_host.total)) + "%").end();
  }
  out.end();
}

void write_steps(const Request& /*request*/, const Workers& workers, TreeWriter& out) {
  if (workers.empty()) {
    out.null();
    return;
  }
  out.begin_array().value("All");
  for (const Step& step : workers.front().recording().steps) out.value(step.number);
  out.end();
}

profile::StepOverlap overlap_in(const Request& request, const Profile& worker) {
  using profile::CommunicationScope;
  const profile::OverlapTable table = profile::overlap_table(
      worker.recording(),
      follows_visualdl(worker.recording()) ? CommunicationScope::kKernelsAndHost : CommunicationScope::kKernels);
  if (request.text("step") == "All") return table.all;
  const auto step = std::ranges::find(table.steps, request.integer("step"), &profile::StepOverlap::number);
  if (step == table.steps.end())
    throw InputError({.where = worker.worker, .what = "there is no step " + request.text("step")});
  return *step;
}

void write_histogram(const Request& request, const Workers& workers, TreeWriter& out) {
  const TimeUnit unit(request);
  std::array<std::vector<double>, 5> data;
  out.begin_object().key("order").list(std::array{"ProfileStep", "Communication", "Computation", "Overlap", "Others"});
  out.key("worker_name").begin_array();
  for (const Profile& worker : workers) {
    out.value(worker.worker);
    const auto [number, duration, communication, computation, overlap] = overlap_in(request, worker);
    const std::array figures = {duration, communication, computation, overlap,
                                duration - communication - computation + overlap};
    for (std::size_t i = 0; i < data.size(); ++i) data[i].push_back(unit(figures[i]));
  }
  out.end().key("data").begin_array();
  for (const std::vector<double>& row : data) out.list(row);
  out.end().end();
}

const RouteRegistration kDistributedRoutes = {
    {"profiler/distributed/info", for_workers(write_info)},
    {"profiler/distributed/steps", for_workers(write_steps)},
    {"profiler/distributed/histogram", for_workers(write_histogram)},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
