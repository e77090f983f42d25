// The viewer's private routes for operators, kernels and memory. Times are nanoseconds.
#include <span>

#include "core/text.h"
#include "profile/analysis/kernels.h"
#include "profile/analysis/memory.h"
#include "profile/analysis/operators.h"
#include "report/timeline/sums.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

// Work that is known for only some of a row's calls would give a rate that is too low.
void write_work(const profile::WorkSum& work, std::int64_t calls, TreeWriter& out) {
  if (work.known_calls != calls) return;
  out.field("flops", work.flops).field("isMatrix", work.is_matrix);
  if (work.bytes > 0) out.field("bytes", work.bytes);
}

void write_operator_rows(const Recording& recording, const profile::OperatorGrouping& grouping, TreeWriter& out) {
  out.begin_array();
  for (const profile::OperatorRow& row : profile::operator_table(recording, grouping)) {
    out.begin_object()
        .field("name", row.name)
        .field("calls", row.host.calls)
        .field("host", row.host.total)
        .field("selfHost", row.self_host);
    out.field("device", row.device.total)
        .field("selfDevice", row.self_device)
        .field("isOutermost", row.is_outermost_work);
    out.field("shapes", join(row.shapes, " ")).field("label", row.label).field("stack", row.stack);
    write_work(row.work, row.host.calls, out);
    out.end();
  }
  out.end();
}

void write_operators(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  write_operator_rows(recording, {}, out.begin_object().key("name"));
  write_operator_rows(recording, {.by_shapes = true, .by_label = true}, out.key("shapes"));
  write_operator_rows(recording, {.by_stack = true}, out.key("stack"));
  write_operator_rows(recording, {.kind = EventKind::kRange}, out.key("ranges"));
  // The parts of operators.time, in seconds.
  out.key("parts").begin_array();
  if (profile.report.data().timeline && profile::has_kind(recording, EventKind::kOperator))
    for (const Contribution& part : profile.report.measure("operators.time").parts)
      out.begin_object().field("name", part.name).field("kind", part.kind).field("value", part.value).end();
  out.end();
  out.end();
}

// A row for each kernel, operator and shape of launch. Those of one `group` make one part of kernels.time.
void write_kernels(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  out.begin_array();
  for (const profile::KernelRow& row :
       profile::kernel_table(profile.recording(), {.by_launch = true, .launchers_are_operators = true})) {
    const std::string name = short_kernel_name(row.name);
    out.begin_object().field("name", name).field("fullName", row.name).field("operator", row.launched_by);
    out.field("group", launched_name(name, row.launched_by));
    out.field("calls", row.time.calls).field("time", row.time.total).field("longest", row.time.longest);
    if (row.occupancy_percent > 0) out.field("occupancy", row.occupancy_percent / 100);
    if (row.tensor_cores != TensorCoreUse::kUnknown) out.field("tensorCores", row.tensor_cores == TensorCoreUse::kYes);
    if (row.shape.grid[0] > 0) out.field("grid", join(row.shape.grid, "×")).field("block", join(row.shape.block, "×"));
    write_work(row.work, row.time.calls, out);
    out.end();
  }
  out.end();
}

// Of each stretch of events, the lowest and the highest, so that no peak is lost.
void write_curve(const std::vector<profile::OwnedMemoryEvent>& events, TreeWriter& out) {
  constexpr std::size_t kStretches = 1500;
  const std::size_t length = events.size() / kStretches + 1;
  out.begin_array();
  for (std::size_t first = 0; first < events.size(); first += length) {
    const auto stretch = std::span(events).subspan(first, std::min(length, events.size() - first));
    const auto [lowest, highest] = std::ranges::minmax_element(stretch, {}, &MemoryEvent::allocated);
    for (const auto& event : {std::min(lowest, highest), std::max(lowest, highest)}) {
      out.begin_object()
          .field("time", event->time)
          .field("allocated", event->allocated)
          .field("reserved", event->reserved);
      out.field("owner", event->owner_name).end();
      if (lowest == highest) break;
    }
  }
  out.end();
}

void write_memory(const Request& /*request*/, const Profile& profile, TreeWriter& out) {
  constexpr std::size_t kMostAllocations = 5000;
  out.begin_array();
  for (const profile::DeviceMemory& device : profile::memory_by_device(profile.recording())) {
    write_curve(device.events, out.begin_object().field("name", device.name).field("peak", device.peak).key("curve"));
    out.key("owners").begin_array();
    for (const profile::OwnerMemory& row : profile::memory_by_owner(device)) {
      if (row.is_reservation) continue;
      out.begin_object().field("name", row.owner).field("allocations", row.allocations);
      out.field("allocated", row.allocated).field("freed", row.freed).end();
    }
    std::vector<profile::Allocation> allocations = profile::pair_allocations(device);
    std::erase_if(allocations, [](const profile::Allocation& each) { return each.either().is_reservation; });
    std::ranges::stable_sort(allocations, std::greater{}, &profile::Allocation::size);
    out.end().field("allocationCount", allocations.size()).key("allocations").begin_array();
    for (const profile::Allocation& each :
         std::span(allocations).first(std::min(allocations.size(), kMostAllocations))) {
      out.begin_object().field("size", each.size());
      if (each.made != nullptr) out.field("madeBy", each.made->owner_name).field("made", each.made->time);
      if (each.freed != nullptr) out.field("freedBy", each.freed->owner_name).field("freed", each.freed->time);
      out.end();
    }
    out.end().end();
  }
  out.end();
}

const RouteRegistration kTableRoutes = {
    {"viewer/operators", for_report(write_operators)},
    {"viewer/kernels", for_report(write_kernels)},
    {"viewer/memory", for_report(write_memory)},
};

}  // namespace
}  // namespace tilecheck::views
