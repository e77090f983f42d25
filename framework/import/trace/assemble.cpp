#include "import/trace/assemble.h"

#include <algorithm>
#include <tuple>

#include <tilecheck/error.h>
#include "core/sorting.h"
#include "core/text.h"
#include "import/trace/links.h"
#include "import/trace/lost_events.h"
#include "import/trace/tokens.h"
#include "profile/interner.h"
#include "report/timeline/steps.h"

namespace tilecheck::trace {
namespace {

// One thread may need several tracks. Their order puts every event after its parent. Python frames get their own
// because they cross the ends of steps and operators.
enum class TrackRole : std::uint8_t { kHost, kOnlyLaunches, kPython, kDeviceWork, kDeviceOther, kCount };

TrackRole role_of(EventKind kind, bool thread_has_more_than_launches) {
  if (kind == EventKind::kPythonFunction) return TrackRole::kPython;
  if (is_on_device(kind)) return is_device_work(kind) ? TrackRole::kDeviceWork : TrackRole::kDeviceOther;
  return thread_has_more_than_launches ? TrackRole::kHost : TrackRole::kOnlyLaunches;
}

Track make_track(const Draft& draft, const DraftThread& thread, TrackRole role) {
  const bool is_numbered = parse_whole(thread.tid).has_value();
  if (role >= TrackRole::kDeviceWork) {
    const std::int64_t device = thread.device.value_or(parse_whole(thread.pid).value_or(0));
    return {.process = str_cat(draft.device_kind, " ", device),
            .name = str_cat(is_numbered ? "stream " : "", thread.tid, role == TrackRole::kDeviceOther ? " ranges" : ""),
            .device = device};
  }
  const auto process = draft.process_names.find(thread.pid);
  const std::string name = thread.name.empty() ? str_cat(is_numbered ? "thread " : "", thread.tid) : thread.name;
  return {.process = process == draft.process_names.end() ? thread.pid : process->second,
          .name = role == TrackRole::kPython ? name + " Python" : name,
          .pid = thread.pid};
}

// Moves events from threads to tracks. Returns each thread's host track.
std::vector<Index> make_tracks(Draft& draft) {
  const std::size_t threads = draft.threads.size();
  std::vector<bool> has_more_than_launches(threads);
  for (const DraftEvent& slice : draft.events) {
    const EventKind kind = slice.event.kind;
    if (kind < EventKind::kLaunch && kind != EventKind::kPythonFunction)
      has_more_than_launches[slice.event.track] = true;
  }
  std::vector<Index> tracks(threads * static_cast<std::size_t>(TrackRole::kCount), kNoIndex);
  const auto slot = [&](const Event& event) {
    return static_cast<std::size_t>(role_of(event.kind, has_more_than_launches[event.track])) * threads + event.track;
  };
  for (const DraftEvent& slice : draft.events) tracks[slot(slice.event)] = 0;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (tracks[i] == kNoIndex) continue;
    const auto role = static_cast<TrackRole>(i / threads);
    tracks[i] = append(draft.recording.tracks, make_track(draft, draft.threads[i % threads], role));
  }
  for (DraftEvent& slice : draft.events) slice.event.track = tracks[slot(slice.event)];
  tracks.resize(threads);
  return tracks;
}

// Which of two events with the same interval is the outer one.
int nesting_rank(EventKind kind) {
  switch (kind) {
    case EventKind::kStep: return 0;
    case EventKind::kStage: return 1;
    case EventKind::kOperatorPart: return 3;
    case EventKind::kLaunch: return 4;
    default: return 2;
  }
}

// Fills the recording's events in their final order, and returns their ids in the same order.
std::vector<EventIds> sort_events(Draft& draft) {
  struct Key {
    Nanoseconds start;
    const DraftEvent* slice;
    std::int64_t position;
  };
  // These write a slice when it ends, so of two alike the later is the parent.
  const bool parents_come_last =
      draft.recording.format == TraceFormat::kChrome || draft.recording.format == TraceFormat::kOnnxRuntime;
  std::vector<std::vector<Key>> by_track(draft.recording.tracks.size());
  std::int64_t position = 0;
  for (const DraftEvent& slice : draft.events) {
    ++position;
    by_track[slice.event.track].push_back(
        {slice.event.start, &slice, parents_come_last && !slice.was_paired ? -position : position});
  }
  const auto tie_break = [](const Key& key) {
    return std::tuple(-key.slice->event.duration, nesting_rank(key.slice->event.kind), key.slice->external_id,
                      key.position);
  };
  std::vector<EventIds> ids;
  reserve_maybe_huge(ids, draft.events.size());
  reserve_maybe_huge(draft.recording.events, draft.events.size());
  for (std::vector<Key>& keys : by_track) {
    sort_if_needed(keys, [&](const Key& a, const Key& b) {
      return a.start != b.start ? a.start < b.start : tie_break(a) < tie_break(b);
    });
    for (const Key& key : keys) {
      draft.recording.events.push_back(key.slice->event);
      ids.push_back({key.slice->correlation, key.slice->external_id});
    }
  }
  draft.events.clear();
  return ids;
}

void start_at_zero(Draft& draft) {
  Nanoseconds first = draft.paddle_origin ? 0 : kLatestTime;
  Nanoseconds last = -kLatestTime;
  double total = 0;
  for (const DraftEvent& slice : draft.events) {
    first = std::min(first, slice.event.start);
    last = std::max(last, slice.event.end());
    total += static_cast<double>(slice.event.duration);
  }
  for (DraftMemoryEvent& memory : draft.memory) {
    memory.event.time = std::clamp(memory.event.time - draft.paddle_origin.value_or(0), -kLatestTime, kLatestTime);
    first = std::min(first, memory.event.time);
    last = std::max(last, memory.event.time);
  }
  if (last - first > kLatestTime || total > static_cast<double>(kLatestTime)) {
    throw InputError({.what = "its times add up to more than a century", .fix = "write ts and dur in microseconds"});
  }
  for (DraftEvent& slice : draft.events) slice.event.start -= first;
  for (DraftMemoryEvent& memory : draft.memory) memory.event.time -= first;
  Nanoseconds& origin = draft.recording.origin;
  origin = std::clamp(draft.paddle_origin.value_or(origin) + first, -kLatestTime, kLatestTime);
}

// Old files record only changes, and only Paddle records peaks.
void add_memory_events(Draft& draft, const std::vector<Index>& host_tracks) {
  sort_if_needed(draft.memory, {}, [](const DraftMemoryEvent& memory) { return memory.event.time; });
  Recording& recording = draft.recording;
  const EventFinder finder(recording);
  std::map<Index, MemoryEvent> latest;
  reserve_maybe_huge(recording.memory, draft.memory.size());
  for (auto& [event, thread, has_total] : draft.memory) {
    MemoryEvent& before = latest[event.device];
    if (!has_total) event.allocated = std::clamp(before.allocated + event.bytes, -kLatestTime, kLatestTime);
    if (recording.format != TraceFormat::kPaddle) {
      event.peak_allocated = std::max(before.peak_allocated, event.allocated);
      event.peak_reserved = std::max(before.peak_reserved, event.reserved);
    }
    event.owner = finder.innermost(host_tracks[thread], event.time, event.time);
    recording.memory.push_back(before = event);
  }
}

}  // namespace

Recording assemble(Draft draft) {
  std::erase_if(draft.events, [](const DraftEvent& slice) { return slice.is_dropped; });
  if (!draft.events.empty() || !draft.memory.empty()) start_at_zero(draft);
  const std::vector<Index> host_tracks = make_tracks(draft);
  const std::vector<EventIds> ids = sort_events(draft);
  Recording& recording = draft.recording;
  find_device_start(recording);
  nest_host_events(recording, draft.notes);
  link_device_work(recording, ids, draft.notes);
  find_lost_kernels(recording, draft.notes);
  add_python_stacks(recording);
  add_memory_events(draft, host_tracks);
  index_steps(recording);
  recording.notes = draft.notes.list();
  return std::move(recording);
}

}  // namespace tilecheck::trace
