#include "report/timeline/event_times.h"

#include <algorithm>

namespace tilecheck {

std::vector<Nanoseconds> self_times(const Recording& recording) {
  std::vector<Nanoseconds> times(recording.events.size());
  for (Index i = 0; i < times.size(); ++i) {
    const Event& event = recording.events[i];
    times[i] = event.duration;
    if (event.parent == kNoIndex || is_on_device(event.kind)) continue;
    const Nanoseconds inside = std::min(event.end(), recording.events[event.parent].end()) - event.start;
    times[event.parent] -= std::clamp<Nanoseconds>(inside, 0, times[event.parent]);
  }
  return times;
}

std::vector<Nanoseconds> device_times(const Recording& recording) {
  std::vector<Nanoseconds> times(recording.events.size());
  for (std::size_t i = times.size(); i-- > 0;) {
    const Event& event = recording.events[i];
    if (is_device_work(event.kind)) times[i] += event.duration;
    if (event.parent != kNoIndex) times[event.parent] += times[i];
  }
  return times;
}

std::vector<Index> owning_operators(const Recording& recording) {
  std::vector<Index> owners(recording.events.size(), kNoIndex);
  for (Index i = 0; i < owners.size(); ++i) {
    const Event& event = recording.events[i];
    if (event.kind == EventKind::kOperator) {
      owners[i] = i;
    } else if (event.parent != kNoIndex) {
      owners[i] = owners[event.parent];
    }
  }
  return owners;
}

Nanoseconds recorded_time(const Recording& recording) {
  if (recording.events.empty()) return 0;
  Nanoseconds first = kLatestTime;
  Nanoseconds last = 0;
  for (const Event& event : recording.events) {
    first = std::min(first, event.start);
    last = std::max(last, event.end());
  }
  return last - first;
}

}  // namespace tilecheck
