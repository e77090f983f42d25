#include "profile/analysis/kernels.h"

#include <map>
#include <tuple>

#include "report/timeline/event_times.h"

namespace tilecheck::profile {

Index responsible_event(const Recording& recording, Index event) {
  while (event != kNoIndex) {
    const Event& current = recording.events[event];
    const std::string& name = recording.name_of(current);
    const bool only_allocates = name.starts_with("aten::empty") || name == "aten::resize_";
    const bool has_operator_above =
        current.parent != kNoIndex && recording.events[current.parent].kind <= EventKind::kOperatorPart;
    if (current.kind != EventKind::kLaunch &&
        !(has_operator_above && (current.kind == EventKind::kOperatorPart || only_allocates))) {
      break;
    }
    event = current.parent;
  }
  return event;
}

std::vector<KernelRow> kernel_table(const Recording& recording, const KernelGrouping& grouping) {
  std::vector<KernelRow> rows;
  std::map<std::tuple<Index, Index, LaunchShape>, std::size_t> numbers;
  const std::vector<Index> owners =
      grouping.launchers_are_operators ? owning_operators(recording) : std::vector<Index>{};
  const auto launcher_of = [&](const Event& kernel) {
    if (!grouping.by_launch || kernel.parent == kNoIndex) return kNoIndex;
    return grouping.launchers_are_operators ? owners[kernel.parent] : responsible_event(recording, kernel.parent);
  };
  for (const Event& event : recording.events) {
    if (event.kind != EventKind::kKernel || (grouping.launched_only && event.parent == kNoIndex)) continue;
    const LaunchShape shape = event.detail == kNoIndex ? LaunchShape{} : recording.launch_shapes[event.detail];
    const Index launcher = launcher_of(event);
    const LaunchShape key_shape =
        grouping.by_launch ? LaunchShape{shape.grid, shape.block, shape.registers_per_thread, shape.shared_memory}
                           : LaunchShape{};
    const auto [entry, is_new] = numbers.try_emplace(
        {event.name, launcher == kNoIndex ? kNoIndex : recording.events[launcher].name, key_shape}, rows.size());
    if (is_new) {
      rows.push_back({.name = recording.name_of(event),
                      .launched_by = launcher == kNoIndex ? "" : recording.name_of(recording.events[launcher]),
                      .shape = key_shape,
                      .tensor_cores = grouping.tensor_core_names.tensor_core_use(recording.name_of(event))});
    }
    KernelRow& row = rows[entry->second];
    row.time.add(event.duration);
    row.work.add(recording, event);
    row.blocks_per_sm += shape.blocks_per_sm;
    row.occupancy_percent += shape.occupancy_percent;
    row.occupancy_time += shape.occupancy_percent * static_cast<double>(event.duration);
    row.filled_time += std::min(shape.blocks_per_sm, 1.0) * static_cast<double>(event.duration);
  }
  for (KernelRow& row : rows) {
    row.blocks_per_sm /= static_cast<double>(row.time.calls);
    row.occupancy_percent /= static_cast<double>(row.time.calls);
  }
  std::ranges::stable_sort(rows, std::greater{}, [](const KernelRow& row) { return row.time.total; });
  return rows;
}

}  // namespace tilecheck::profile
