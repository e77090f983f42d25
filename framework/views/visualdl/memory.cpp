#include "profile/analysis/memory.h"

#include "core/text.h"
#include "views/visualdl/format.h"
#include "views/visualdl/views.h"

namespace tilecheck::views::visualdl {
namespace {

using profile::DeviceMemory;
using profile::OwnedMemoryEvent;

std::vector<DeviceMemory> devices_of(const Profile& profile) {
  return profile::memory_by_device(profile.recording(), follows_visualdl(profile.recording()));
}

// A device that the trace lacks is one without events.
Handler for_device(void (*handler)(const Request&, const DeviceMemory&, TreeWriter&)) {
  return for_view("Memory", [=](const Request& request, const Profile& profile, TreeWriter& out) {
    const std::vector<DeviceMemory> devices = devices_of(profile);
    const auto device = std::ranges::find(devices, request.text("device_type"), &DeviceMemory::name);
    if (request.text("device_type").empty()) {
      out.null();
    } else if (device == devices.end()) {
      handler(request, {}, out);
    } else {
      handler(request, *device, out);
    }
  });
}

void write_devices(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  out.begin_array();
  for (const DeviceMemory& device : devices_of(profile)) {
    out.begin_object()
        .field("device", device.name)
        .field("min_size", 0)
        .field("max_size", kibibytes(device.largest_change));
    out.field("max_allocation_size", kibibytes(device.peak)).end();
  }
  out.end();
}

struct Series {
  const char *key, *label;
  std::int64_t MemoryEvent::* counter;
};

constexpr auto kSeries = std::to_array<Series>({{"Allocated", "已分配", &MemoryEvent::allocated},
                                                {"Reserved", "已预留", &MemoryEvent::reserved},
                                                {"PeakAllocated", "最大已分配", &MemoryEvent::peak_allocated},
                                                {"PeakReserved", "最大已预留", &MemoryEvent::peak_reserved}});

void write_curve(const Request& request, const DeviceMemory& device, TreeWriter& out) {
  const TimeUnit unit(request);
  out.begin_object().key("name").begin_object();
  for (const Series& series : kSeries) out.field(series.key, series.label);
  out.end();
  for (const Series& series : kSeries) {
    if (device.events.empty()) break;
    out.key(series.key).begin_array();
    for (const OwnedMemoryEvent& event : device.events) {
      out.begin_array().value(unit(event.time)).value(kibibytes(event.*series.counter)).value(event.owner_name).end();
    }
    out.end();
  }
  out.end();
}

void write_allocations(const Request& request, const DeviceMemory& device, TreeWriter& out) {
  const TimeUnit unit(request);
  const std::string search = request.text("search_name");
  const auto smallest = parse_number(request.text("min_size")), largest = parse_number(request.text("max_size"));
  const auto is_sought = [&](const OwnedMemoryEvent* half) {
    return half != nullptr && half->owner_name.find(search) != std::string::npos;
  };
  const auto write_half = [&](const std::string& prefix, const OwnedMemoryEvent* half) {
    if (half == nullptr) {
      out.key(prefix + "Event").null().key(prefix + "Timestamp").null();
    } else {
      out.field(prefix + "Event", half->owner_name).field(prefix + "Timestamp", unit(half->time));
    }
  };
  std::vector<profile::Allocation> allocations = profile::pair_allocations(device);
  std::ranges::stable_sort(allocations, {}, &profile::Allocation::size);

  out.begin_object()
      .key("column_name")
      .list(std::array{"MemoryAddr", "MemoryType", "AllocatedEvent", "AllocatedTimestamp", "FreeEvent", "FreeTimestamp",
                       "Duration", "Size"});
  out.key("data").begin_array();
  for (const profile::Allocation& each : allocations) {
    const double size = kibibytes(each.size());
    if (size < smallest.value_or(size) || size > largest.value_or(size) ||
        !(is_sought(each.made) || is_sought(each.freed)))
      continue;
    out.begin_object().field("MemoryAddr", fmt::format("{:#x}", each.either().address));
    out.field("MemoryType", each.either().is_reservation ? "ReservedAllocate" : "Allocated").field("Size", size);
    write_half("Allocated", each.made);
    write_half("Free", each.freed);
    out.key("Duration");
    (each.made != nullptr && each.freed != nullptr ? out.value(unit(each.freed->time - each.made->time)) : out.null())
        .end();
  }
  out.end().end();
}

void write_owners(const Request& request, const DeviceMemory& device, TreeWriter& out) {
  out.begin_object()
      .key("column_name")
      .list(std::array{"EventName", "MemoryType", "AllocationCount", "FreeCount", "AllocationSize", "FreeSize",
                       "IncreasedSize"});
  out.key("data").begin_array();
  for (const profile::OwnerMemory& row : profile::memory_by_owner(device)) {
    if (row.owner.find(request.text("search_name")) == std::string::npos) continue;
    out.begin_object().field("EventName", row.owner).field("MemoryType", row.is_reservation ? "Reserved" : "Allocated");
    out.field("AllocationCount", row.allocations).field("FreeCount", row.frees);
    out.field("AllocationSize", kibibytes(row.allocated)).field("FreeSize", kibibytes(row.freed));
    out.field("IncreasedSize", kibibytes(row.allocated - row.freed)).end();
  }
  out.end().end();
}

const RouteRegistration kMemoryRoutes = {
    {"profiler/memory/devices", for_view("Memory", write_devices)},
    {"profiler/memory/curve", for_device(write_curve), true},
    {"profiler/memory/memory_events", for_device(write_allocations), true},
    {"profiler/memory/op_memory_events", for_device(write_owners), true},
};

}  // namespace
}  // namespace tilecheck::views::visualdl
