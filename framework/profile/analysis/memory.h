#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

struct OwnedMemoryEvent : MemoryEvent {
  std::string_view owner_name;  // Empty outside every host event. Valid while the recording lives.
};

struct DeviceMemory {
  std::string name;
  std::vector<OwnedMemoryEvent> events;
  std::int64_t peak = 0;
  std::int64_t largest_change = 0;
};

// The fullest device comes first.
std::vector<DeviceMemory> memory_by_device(const Recording& recording, bool owned_only = false);

// Either half may lie outside the recording.
struct Allocation {
  const OwnedMemoryEvent* made = nullptr;
  const OwnedMemoryEvent* freed = nullptr;

  const OwnedMemoryEvent& either() const { return made != nullptr ? *made : *freed; }
  std::int64_t size() const { return std::abs(either().bytes); }
};

// A free pairs with the latest open allocation of its address or, in files without addresses, of its size.
std::vector<Allocation> pair_allocations(const DeviceMemory& device);

struct OwnerMemory {
  std::string_view owner;
  bool is_reservation = false;
  std::int64_t allocations = 0;
  std::int64_t frees = 0;
  double allocated = 0;
  double freed = 0;
};

// Sorted by what each owner left allocated, most first.
std::vector<OwnerMemory> memory_by_owner(const DeviceMemory& device);

}  // namespace tilecheck::profile
