#include "profile/analysis/communication.h"

#include <map>

#include "core/text.h"
#include "profile/analysis/stages.h"
#include "report/timeline/kernel_names.h"

namespace tilecheck::profile {
namespace {

bool names_collective(std::string_view name) {
  const std::string lower = to_lower(name);
  return std::ranges::any_of(std::array{"allreduce", "broadcast", "rpc"},
                             [&](const char* word) { return lower.find(word) != std::string::npos; });
}

struct Activity {
  Intervals communication, computation;

  StepOverlap measure(std::int64_t number, Nanoseconds duration) const {
    return {number, duration, communication.union_length(), computation.union_length(),
            communication.overlap_with(computation)};
  }
};

}  // namespace

OverlapTable overlap_table(const Recording& recording, CommunicationScope scope) {
  const std::vector<bool> communicates = communication_kernels(recording);
  std::vector<bool> is_collective;
  for (const std::string& name : recording.strings) {
    is_collective.push_back(scope == CommunicationScope::kKernelsAndHost && names_collective(name));
  }
  const StageTable stages = stage_table(recording);
  std::vector<Activity> steps(stages.steps.size());
  std::vector<bool> is_in_collective(recording.events.size());
  for (Index i = 0; i < recording.events.size(); ++i) {
    const Event& event = recording.events[i];
    const bool is_host_side =
        (scope == CommunicationScope::kKernelsAndHost && event.kind == EventKind::kCommunication) ||
        (event.kind == EventKind::kOperator && is_collective[event.name]);
    is_in_collective[i] = is_host_side || (event.parent != kNoIndex && is_in_collective[event.parent]);
    const Index row = step_row_of(recording, event.step);
    if (row == kNoIndex || (!is_host_side && event.kind != EventKind::kKernel)) continue;
    if (is_in_collective[i] || communicates[event.name])
      steps[row].communication.add(event);
    else
      steps[row].computation.add(event);
  }

  OverlapTable table;
  Activity all;
  for (std::size_t row = 0; row < steps.size(); ++row) {
    table.steps.push_back(steps[row].measure(stages.steps[row].number, stages.steps[row].duration));
    all.communication.add(steps[row].communication);
    all.computation.add(steps[row].computation);
  }
  table.all = all.measure(0, stages.step_host.total);
  return table;
}

std::vector<CollectiveRow> collective_table(const Recording& recording) {
  const std::vector<bool> communicates = communication_kernels(recording);
  std::map<Index, CollectiveRow> by_name;
  for (const Event& event : recording.events) {
    const bool is_kernel = event.kind == EventKind::kKernel && communicates[event.name];
    if (!is_kernel && event.kind != EventKind::kCommunication &&
        (is_on_device(event.kind) || !recording.name_of(event).starts_with("gloo:"))) {
      continue;
    }
    const Index name = is_kernel && event.label != kNoIndex ? event.label : event.name;
    CollectiveRow& row = by_name[name];
    if (row.name.empty()) row.name = short_kernel_name(recording.strings[name]);
    row.is_on_host = !is_kernel;
    row.time.add(event.duration);
    row.work.add(recording, event);
  }
  std::vector<CollectiveRow> rows;
  for (auto& [name, row] : by_name) rows.push_back(std::move(row));
  return rows;
}

}  // namespace tilecheck::profile
