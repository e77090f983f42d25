#include "import/trace/links.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/sorting.h"
#include "core/text.h"
#include "import/trace/draft.h"
#include "profile/interner.h"

namespace tilecheck::trace {
namespace {

constexpr int kDeepestStack = 64;

// Looks events up by an id. A sorted list is built faster than a hash table, as ids mostly rise.
class IdIndex {
 public:
  void add(std::int64_t id, Index event) {
    if (id != kNoId) entries_.emplace_back(id, event);
  }
  void sort() { sort_if_needed(entries_); }
  Index find(std::int64_t id) const {
    const auto found = std::ranges::lower_bound(entries_, std::pair(id, Index{0}));
    return found != entries_.end() && found->first == id ? found->second : kNoIndex;
  }

 private:
  std::vector<std::pair<std::int64_t, Index>> entries_;
};

// Some launches name a thread that has no operators. Their external id may name the operator, but in some versions
// it is a copy of the correlation id, so it counts only if that operator was running.
void adopt_stray_launches(Recording& recording, const std::vector<EventIds>& ids) {
  std::vector<Event>& events = recording.events;
  const auto is_stray = [](const Event& event) { return event.kind == EventKind::kLaunch && event.parent == kNoIndex; };
  if (std::ranges::none_of(events, is_stray)) return;
  IdIndex operators;
  for (Index i = 0; i < events.size(); ++i) {
    if (events[i].kind == EventKind::kOperator) operators.add(ids[i].external_id, i);
  }
  operators.sort();
  for (Index i = 0; i < events.size(); ++i) {
    if (!is_stray(events[i]) || ids[i].external_id == ids[i].correlation) continue;
    const Index owner = operators.find(ids[i].external_id);
    if (owner < i && events[owner].start <= events[i].start && events[i].end() <= events[owner].end()) {
      events[i].parent = owner;
    }
  }
}

}  // namespace

EventFinder::EventFinder(const Recording& recording) : recording_(recording) {
  for (Index track = 0; track <= recording.tracks.size(); ++track) {
    const auto first = std::ranges::lower_bound(recording.events, track, {}, &Event::track);
    track_starts_.push_back(static_cast<Index>(first - recording.events.begin()));
  }
}

Index EventFinder::innermost(Index track, Nanoseconds start, Nanoseconds end) const {
  if (track == kNoIndex) return kNoIndex;
  const std::vector<Event>& events = recording_.events;
  const auto first = events.begin() + track_starts_[track];
  const auto after =
      std::ranges::upper_bound(first, events.begin() + track_starts_[track + 1], start, {}, &Event::start);
  Index found = after == first ? kNoIndex : static_cast<Index>(after - events.begin() - 1);
  while (found != kNoIndex && (events[found].end() < end || events[found].kind == EventKind::kLaunch)) {
    found = events[found].parent;
  }
  return found;
}

void nest_host_events(Recording& recording, Notes& notes) {
  std::vector<Event>& events = recording.events;
  Index open = kNoIndex;
  for (Index i = 0; i < events.size() && !is_on_device(events[i].kind); ++i) {
    Event& event = events[i];
    if (open != kNoIndex && events[open].track != event.track) open = kNoIndex;
    // In files of whole microseconds, a slice of no length may sit on its parent's very end.
    while (open != kNoIndex && events[open].end() <= event.start && events[open].end() < event.end()) {
      open = events[open].parent;
    }
    event.parent = open;
    if (event.kind == EventKind::kLaunch) {
      while (event.parent != kNoIndex && events[event.parent].end() < event.end()) {
        event.parent = events[event.parent].parent;
      }
      continue;
    }
    if (open != kNoIndex && events[open].end() < event.end() && event.kind == EventKind::kOperator) {
      notes.add(Flaw::kPartialOverlap, quote(recording.name_of(event)));
    }
    if (event.duration > 0) open = i;
  }
}

void link_device_work(Recording& recording, const std::vector<EventIds>& ids, Notes& notes) {
  adopt_stray_launches(recording, ids);
  std::vector<Event>& events = recording.events;
  const bool operators_launch =
      recording.format == TraceFormat::kOnnxRuntime || recording.format == TraceFormat::kPyProf;
  IdIndex launches;
  for (Index i = 0; i < events.size(); ++i) {
    if (events[i].kind == (operators_launch ? EventKind::kOperator : EventKind::kLaunch)) {
      launches.add(ids[i].correlation, i);
    }
  }
  launches.sort();

  std::vector<Nanoseconds> busy_until(recording.tracks.size());
  const auto note = [&](Flaw flaw, const Event& kernel) {
    notes.add(flaw, notes.has(flaw) ? "" : quote(recording.name_of(kernel)));
  };
  for (Index i = recording.device_start; i < events.size(); ++i) {
    Event& event = events[i];
    if (!is_device_work(event.kind)) continue;
    event.parent = launches.find(ids[i].correlation);
    if (event.kind != EventKind::kKernel) continue;
    if (event.parent == kNoIndex) {
      note(Flaw::kKernelWithoutLaunch, event);
    } else if (event.detail == kNoIndex && !operators_launch) {
      event.detail = events[event.parent].detail;  // AMD records the grid on the launch.
    }
    if (event.start < busy_until[event.track]) note(Flaw::kStreamOverlap, event);
    busy_until[event.track] = std::max(busy_until[event.track], event.end());
  }
  // From here on, a detail is a launch shape on a kernel and a signature on an operator.
  for (Index i = 0; i < events.size(); ++i) {
    const EventKind kind = events[i].kind;
    const std::size_t size = kind == EventKind::kKernel     ? recording.launch_shapes.size()
                             : kind == EventKind::kOperator ? recording.signatures.size()
                                                            : 0;
    if (events[i].detail >= size) events[i].detail = kNoIndex;
  }
}

void add_python_stacks(Recording& recording) {
  std::map<std::pair<std::string, std::string>, Index> python_tracks;
  Index latest = kNoIndex;
  for (const Event& event : recording.events) {
    if (event.kind != EventKind::kPythonFunction || event.track == latest) continue;
    latest = event.track;
    python_tracks[{recording.tracks[latest].pid, recording.tracks[latest].name}] = latest;
  }
  if (python_tracks.empty()) return;

  std::vector<Index> python_track_of;
  for (const Track& track : recording.tracks) {
    const auto found = python_tracks.find({track.pid, track.name + " Python"});
    python_track_of.push_back(found == python_tracks.end() ? kNoIndex : found->second);
  }
  const EventFinder finder(recording);
  Interner intern(recording.strings);
  std::unordered_map<Index, Index> stacks_by_frame;
  for (Event& event : recording.events) {
    if (event.kind != EventKind::kOperator || event.stack != kNoIndex) continue;
    Index frame = finder.innermost(python_track_of[event.track], event.start, event.end());
    if (frame == kNoIndex) continue;
    const auto [entry, is_new] = stacks_by_frame.try_emplace(frame);
    if (is_new) {
      std::string stack;
      for (int depth = 0; frame != kNoIndex && depth < kDeepestStack; ++depth) {
        stack += str_cat(depth == 0 ? "" : ";", recording.name_of(recording.events[frame]));
        frame = recording.events[frame].parent;
      }
      entry->second = intern(stack);
    }
    event.stack = entry->second;
  }
}

}  // namespace tilecheck::trace
