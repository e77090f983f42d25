#include "report/timeline/waiting.h"

#include <algorithm>

#include "report/timeline/event_times.h"

namespace tilecheck {
namespace {

bool synchronises(std::string_view call) { return call.find("Synchronize") != std::string_view::npos; }
bool reads_scalar(std::string_view op) { return op == "aten::item" || op == "aten::_local_scalar_dense"; }

// Each operator's duration, less that of the operators in it.
std::vector<Nanoseconds> operator_own_times(const Recording& recording, const std::vector<Index>& owners) {
  std::vector<Nanoseconds> times(recording.events.size());
  for (Index i = 0; i < times.size(); ++i) {
    const Event& event = recording.events[i];
    if (event.kind != EventKind::kOperator) continue;
    times[i] = event.duration;
    if (event.parent != kNoIndex && owners[event.parent] != kNoIndex) times[owners[event.parent]] -= event.duration;
  }
  return times;
}

}  // namespace

std::vector<Nanoseconds> waiting_times(const Recording& recording) {
  const std::vector<Event>& events = recording.events;
  std::vector<Nanoseconds> waits(events.size());
  const bool has_device = std::ranges::any_of(events, [](const Event& event) { return is_device_work(event.kind); });
  if (!has_device || recording.format == TraceFormat::kDerived) return waits;

  const std::vector<Index> owners = owning_operators(recording);
  for (Index i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    if (owners[i] == kNoIndex) continue;
    if (event.kind == EventKind::kLaunch && synchronises(recording.name_of(event))) waits[owners[i]] += event.duration;
    if (event.kind == EventKind::kOperator && reads_scalar(recording.name_of(event))) waits[i] += event.duration;
    if (event.kind != EventKind::kCopy) continue;
    const Event& call = events[event.parent];
    if (call.kind == EventKind::kLaunch && call.start < event.start && event.start < call.end())
      waits[owners[i]] += event.start - call.start;
  }
  const std::vector<Nanoseconds> own = operator_own_times(recording, owners);
  for (Index i = 0; i < events.size(); ++i) waits[i] = std::clamp<Nanoseconds>(own[i], 0, waits[i]);
  return waits;
}

}  // namespace tilecheck
