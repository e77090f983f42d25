#include "profile/analysis/memory.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "profile/analysis/kernels.h"

namespace tilecheck::profile {

std::vector<DeviceMemory> memory_by_device(const Recording& recording, bool owned_only) {
  std::map<Index, DeviceMemory> by_name;
  for (const MemoryEvent& event : recording.memory) {
    const Index owner = responsible_event(recording, event.owner);
    if (owned_only && owner == kNoIndex) continue;
    DeviceMemory& device = by_name[event.device];
    device.events.push_back({event, {}});
    if (owner != kNoIndex) device.events.back().owner_name = recording.name_of(recording.events[owner]);
    device.peak = std::max(device.peak, event.peak_allocated);
    device.largest_change = std::max(device.largest_change, std::abs(event.bytes));
  }
  std::vector<DeviceMemory> devices;
  for (auto& [name, device] : by_name) {
    device.name = recording.strings[name];
    devices.push_back(std::move(device));
  }
  std::ranges::stable_sort(devices, std::greater{}, &DeviceMemory::peak);
  return devices;
}

std::vector<Allocation> pair_allocations(const DeviceMemory& device) {
  std::vector<Allocation> allocations;
  std::map<std::tuple<std::int64_t, std::int64_t, bool>, std::vector<std::size_t>> open;
  for (const OwnedMemoryEvent& event : device.events) {
    auto& candidates = open[{event.address, event.address == 0 ? std::abs(event.bytes) : 0, event.is_reservation}];
    if (event.bytes >= 0) {
      candidates.push_back(allocations.size());
      allocations.push_back({.made = &event});
    } else if (candidates.empty()) {
      allocations.push_back({.freed = &event});
    } else {
      allocations[candidates.back()].freed = &event;
      candidates.pop_back();
    }
  }
  return allocations;
}

std::vector<OwnerMemory> memory_by_owner(const DeviceMemory& device) {
  std::vector<OwnerMemory> rows;
  std::map<std::pair<std::string_view, bool>, std::size_t> numbers;
  for (const OwnedMemoryEvent& event : device.events) {
    const auto [entry, is_new] = numbers.try_emplace({event.owner_name, event.is_reservation}, rows.size());
    if (is_new) rows.push_back({event.owner_name, event.is_reservation});
    OwnerMemory& row = rows[entry->second];
    ++(event.bytes >= 0 ? row.allocations : row.frees);
    (event.bytes >= 0 ? row.allocated : row.freed) += static_cast<double>(std::abs(event.bytes));
  }
  std::ranges::stable_sort(rows, std::greater{}, [](const OwnerMemory& row) { return row.allocated - row.freed; });
  return rows;
}

}  // namespace tilecheck::profile
