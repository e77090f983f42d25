#include <set>

#include "profile/analysis/stages.h"
#include "views/visualdl/format.h"
#include "views/visualdl/views.h"

namespace tilecheck::views::visualdl {
namespace {

using profile::PerStage;

constexpr std::string_view kWholeStep = "ProfileStep";

void write_device(const Profile& profile, TreeWriter& out) {
  const profile::StageTable stages = profile::stage_table(profile.recording());
  double time = 0, filled = 0, occupancy = 0, on_tensor_cores = 0;
  for (const profile::KernelRow& row : kernel_rows(profile.recording())) {
    time += row.time.total;
    filled += row.filled_time;
    occupancy += row.occupancy_time;
    if (row.tensor_cores == TensorCoreUse::kYes) on_tensor_cores += row.time.total;
  }
  const DeviceDescription device = describe_device(profile);
  out.begin_object()
      .field("name", device.name)
      .field("memory", device.memory)
      .field("compute_capability", device.compute_capability);
  out.field("utilization", percent(stages.step_device.total, stages.step_host.total));
  out.field("sm_efficiency", percent(filled, stages.step_host.total));
  out.field("achieved_occupancy", percent(occupancy / 100, time));
  out.field("tensor_core_percentage", percent(on_tensor_cores, time)).end();
}

void write_environment(const Request& request, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  const bool has_device = profile::has_device_work(recording);
  out.begin_object().field("device_type", has_device ? "GPU" : "CPU").field("source", profile.report.label());
  const auto write_use = [&](const char* key, std::optional<double> use) {
    use ? out.field(key, percent(*use, 1)) : out.key(key).null();
  };
  out.key("CPU").begin_object();
  write_use("process_utilization", recording.process_cpu_use);
  write_use("system_utilization", recording.system_cpu_use);
  out.end();
  if (has_device) write_device(profile, out.key("GPU"));
  std::set<std::string> workers;
  if (const auto run = request.catalog.run(request.text("run"))) {
    for (const Profile& other : run->profiles) {
      if (supports(other.recording(), "Overview")) workers.insert(other.worker);
    }
  }
  out.field("num_workers", workers.size()).end();
}

std::vector<std::size_t> stages_present(const profile::StageTable& table) {
  std::vector<std::size_t> stages;
  for (std::size_t stage = 0; stage < kStageNames.size(); ++stage) {
    if (table.host[stage].calls > 0) stages.push_back(stage);
  }
  return stages;
}

void write_model_perspective(const Request& request, const Profile& profile, TreeWriter& out) {
  const profile::StageTable table = profile::stage_table(profile.recording());
  const TimeUnit unit(request);
  const auto write_rows = [&](const char* key, const profile::TimeStats& whole,
                              const PerStage<profile::TimeStats>& stages) {
    const auto write_row = [&](std::string_view name, profile::TimeStats stats, std::int64_t host_calls) {
      stats.calls = host_calls;
      write_stat_row(out, name, stats, whole.total, unit);
    };
    out.key(key).begin_array();
    write_row(kWholeStep, whole, table.step_host.calls);
    for (const std::size_t stage : stages_present(table))
      write_row(kStageNames[stage], stages[stage], table.host[stage].calls);
    out.end();
  };
  write_stat_columns(out.begin_object());
  write_rows("cpu", table.step_host, table.host);
  if (profile::has_device_work(profile.recording())) write_rows("gpu", table.step_device, table.device);
  out.end();
}

void write_per_step(const Request& request, const Profile& profile, TreeWriter& out) {
  profile::StageTable table = profile::stage_table(profile.recording());
  std::ranges::stable_sort(table.steps, {}, &profile::StepRow::number);
  const TimeUnit unit(request);
  const bool of_device = asks_for_device(request);
  out.begin_object().key("order").begin_array();
  for (const std::size_t stage : stages_present(table)) out.value(kStageNames[stage]);
  out.end().key("steps").begin_array();
  for (const profile::StepRow& step : table.steps) out.value(step.number);
  out.end().key("data").begin_array();
  for (const std::size_t stage : stages_present(table)) {
    out.begin_array();
    for (const profile::StepRow& step : table.steps) out.value(unit((of_device ? step.device : step.host)[stage]));
    out.end();
  }
  out.end().end();
}

struct EventType {
  std::string_view name;
  EventKind kind;
  PerStage<std::size_t> calls{};
  PerStage<Nanoseconds> times{};
  Nanoseconds total = 0;
};

// Those that occur in the recording's steps.
std::vector<EventType> event_types(const Recording& recording) {
  using enum EventKind;
  std::vector<EventType> types = {{"Operator", kOperator},
                                  {"CudaRuntime", kLaunch},
                                  {"UserDefined", kRange},
                                  {"OperatorInner", kOperatorPart},
                                  {"Communication", kCommunication},
                                  {"PythonOp", kPythonOp},
                                  {"Kernel", kKernel},
                                  {"Memcpy", kCopy},
                                  {"Memset", kFill}};
  for (EventType& type : types) {
    const PerStage<Intervals> intervals = profile::intervals_by_stage(recording, type.kind);
    for (std::size_t stage = 0; stage < intervals.size(); ++stage) {
      type.calls[stage] = intervals[stage].count();
      type.total += type.times[stage] = intervals[stage].union_length();
    }
  }
  std::erase_if(types, [](const EventType& type) { return std::ranges::max(type.calls) == 0; });
  return types;
}

void write_order(TreeWriter& out, const std::vector<EventType>& types) {
  out.key("order").begin_array();
  for (const EventType& type : types) out.value(type.name);
  out.end();
}

void write_event_types(const Request& request, const Profile& profile, TreeWriter& out) {
  const TimeUnit unit(request);
  const bool of_device = asks_for_device(request);
  std::vector<EventType> types = event_types(profile.recording());
  std::erase_if(types, [&](const EventType& type) { return is_on_device(type.kind) != of_device; });
  write_order(out.begin_object(), types);
  for (const EventType& type : types) {
    const auto write_by_stage = [&](const char* key, const auto& figure) {
      std::vector<std::string_view> names;
      out.key(key).begin_object().key("value").begin_array();
      for (std::size_t stage = 0; stage < kStageNames.size(); ++stage) {
        if (type.calls[stage] == 0) continue;
        names.push_back(kStageNames[stage]);
        out.value(figure(stage));
      }
      out.end().key("key").list(names).end();
    };
    out.key(type.name).begin_object();
    write_by_stage("calling_times", [&](std::size_t stage) { return type.calls[stage]; });
    write_by_stage("durations", [&](std::size_t stage) { return unit(type.times[stage]); });
    write_by_stage("ratios", [&](std::size_t stage) { return percent(type.times[stage], type.total); });
    out.end();
  }
  out.end();
}

void write_event_types_by_stage(const Request& request, const Profile& profile, TreeWriter& out) {
  const TimeUnit unit(request);
  const std::vector<EventType> types = event_types(profile.recording());
  std::vector<std::size_t> stages;
  out.begin_object().key("phase_type").begin_array().value(kWholeStep);
  for (std::size_t stage = 0; stage < kStageNames.size(); ++stage) {
    if (std::ranges::none_of(types, [&](const EventType& type) { return type.calls[stage] > 0; })) continue;
    stages.push_back(stage);
    out.value(kStageNames[stage]);
  }
  write_order(out.end(), types);
  out.key("data").begin_array();
  for (const EventType& type : types) {
    out.begin_array().value(unit(type.total));
    for (const std::size_t stage : stages) out.value(unit(type.times[stage]));
    out.end();
  }
  out.end().end();
}

void write_user_ranges(const Request& request, const Profile& profile, TreeWriter& out) {
  const auto rows = profile::operator_table(profile.recording(), {.kind = EventKind::kRange});
  const WideFormat format(request, profile.recording(), rows);
  format.write_columns(out.begin_object());
  out.key("events").begin_array();
  for (const profile::OperatorRow& row : rows) {
    format.write_fields(out.begin_object(), row);
    out.end();
  }
  out.end().end();
}

const RouteRegistration kOverviewRoutes = {
    {"profiler/overview/environment", for_view("Overview", write_environment)},
    {"profiler/overview/model_perspective", for_view("Overview", write_model_perspective)},
    {"profiler/overview/model_perspective_perstep", for_view("Overview", write_per_step)},
    {"profiler/overview/event_type_perspective", for_view("Overview", write_event_types)},
    {"profiler/overview/event_type_model_perspective", for_view("Overview", write_event_types_by_stage)},
    {"profiler/overview/userdefined_perspective", for_view("Overview", write_user_ranges)},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
