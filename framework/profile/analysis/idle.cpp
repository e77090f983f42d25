#include "profile/analysis/idle.h"

#include <algorithm>
#include <map>

namespace tilecheck::profile {
namespace {

constexpr std::size_t kMostActivities = 3;

// Whether each track is a thread that launches device work. If the trace does not say, all threads count.
std::vector<bool> launching_threads(const Recording& recording) {
  std::vector<bool> launches(recording.tracks.size());
  for (const Event& event : recording.events)
    if (is_device_work(event.kind) && event.parent != kNoIndex) launches[recording.events[event.parent].track] = true;
  if (std::ranges::count(launches, true) == 0) launches.flip();
  return launches;
}

std::vector<HostActivity> longest_activities(const Recording& recording, const std::map<Index, Nanoseconds>& times) {
  std::vector<HostActivity> activities;
  for (const auto& [name, time] : times)
    if (time > 0) activities.push_back({recording.strings[name], time});
  std::ranges::stable_sort(activities, std::greater{}, &HostActivity::time);
  activities.resize(std::min(activities.size(), kMostActivities));
  return activities;
}

// The gaps are in time order.
void add_host_activity(const Recording& recording, std::vector<IdleGap>& gaps) {
  const std::vector<bool> launches = launching_threads(recording);
  std::vector<std::map<Index, Nanoseconds>> times(gaps.size());
  for (const Event& event : recording.events) {
    if (is_on_device(event.kind) || event.kind == EventKind::kStep || !launches[event.track]) continue;
    const Event* parent = event.parent == kNoIndex ? nullptr : &recording.events[event.parent];
    const bool is_nested = parent != nullptr && parent->track == event.track && parent->kind != EventKind::kStep;
    auto gap = std::ranges::upper_bound(gaps, event.start, {}, [](const IdleGap& each) { return each.span.end; });
    for (; gap != gaps.end() && gap->span.start < event.end(); ++gap) {
      const Nanoseconds inside = std::min(event.end(), gap->span.end) - std::max(event.start, gap->span.start);
      times[gap - gaps.begin()][event.name] += inside;
      if (is_nested) times[gap - gaps.begin()][parent->name] -= inside;
    }
  }
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i].host = longest_activities(recording, times[i]);
}

DeviceUse use_of_device(const Recording& recording, std::vector<Index> work, std::size_t most_gaps) {
  const std::vector<Event>& events = recording.events;
  DeviceUse use{recording.tracks[events[work.front()].track].process};
  std::ranges::stable_sort(work, {}, [&](Index i) { return events[i].start; });
  std::vector<IdleGap> gaps;
  for (const Index i : work) {
    const Event& event = events[i];
    if (!use.busy.empty() && event.start <= use.busy.back().end) {
      use.busy.back().end = std::max(use.busy.back().end, event.end());
      continue;
    }
    if (!use.busy.empty()) {
      const TimeSpan span{use.busy.back().end, event.start};
      const bool has_launch = event.parent != kNoIndex && events[event.parent].kind == EventKind::kLaunch;
      gaps.push_back({span, i, has_launch && events[event.parent].end() <= span.start});
    }
    use.busy.push_back({event.start, event.end()});
  }

  const auto length = [](const IdleGap& gap) { return gap.span.length(); };
  std::ranges::stable_sort(gaps, std::greater{}, length);
  gaps.resize(std::min(gaps.size(), most_gaps));
  std::ranges::sort(gaps, {}, [](const IdleGap& gap) { return gap.span.start; });
  if (!gaps.empty()) add_host_activity(recording, gaps);
  std::ranges::stable_sort(gaps, std::greater{}, length);
  use.longest_gaps = std::move(gaps);
  return use;
}

}  // namespace

std::vector<DeviceUse> device_use(const Recording& recording, std::size_t most_gaps) {
  if (recording.format == TraceFormat::kDerived) return {};
  std::map<std::optional<std::int64_t>, std::vector<Index>> work_by_device;
  for (Index i = 0; i < recording.events.size(); ++i)
    if (const Event& event = recording.events[i]; is_device_work(event.kind))
      work_by_device[recording.tracks[event.track].device].push_back(i);
  std::vector<DeviceUse> devices;
  devices.reserve(work_by_device.size());
  for (auto& [device, work] : work_by_device) devices.push_back(use_of_device(recording, std::move(work), most_gaps));
  return devices;
}

}  // namespace tilecheck::profile
