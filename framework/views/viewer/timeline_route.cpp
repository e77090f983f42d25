// The viewer's private route for events, as columns. It takes a window, `from` and `to`, in nanoseconds. Of more
// events than `limit` it sends the longest, and the viewer asks again as it zooms in.
#include <map>
#include <utility>

#include "core/format.h"
#include "core/text.h"
#include "profile/analysis/operators.h"
#include "profile/interner.h"
#include "report/timeline/event_times.h"
#include "report/timeline/kernel_names.h"
#include "views/routes.h"

namespace tilecheck::views {
namespace {

constexpr std::int64_t kMostEvents = 600'000;

// Each event's row on its track: the first that is free. For nested events that is their depth.
std::vector<Index> rows_of(const Recording& recording) {
  constexpr std::size_t kMostRows = 128;
  std::vector<Index> rows;
  std::vector<Nanoseconds> busy_until;
  Index track = kNoIndex;
  for (const Event& event : recording.events) {
    if (std::exchange(track, event.track) != event.track) busy_until.clear();
    const bool is_nested = event.parent != kNoIndex && recording.events[event.parent].track == track;
    std::size_t row = is_nested ? std::min<std::size_t>(rows[event.parent] + 1, kMostRows) : 0;
    while (row < std::min(busy_until.size(), kMostRows) && busy_until[row] > event.start) ++row;
    busy_until.resize(std::max(busy_until.size(), row + 1));
    busy_until[row] = event.end();
    rows.push_back(static_cast<Index>(row));
  }
  return rows;
}

// Lines of "label\ttext".
std::string describe(const Recording& recording, const Event& event, const Event* owner) {
  std::string lines;
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) lines += str_cat(label, '\t', replace_all(text, "\n", " "), '\n');
  };
  if (event.kind == EventKind::kKernel && short_kernel_name(recording.name_of(event)) != recording.name_of(event)) {
    add("Full name", recording.name_of(event));
  }
  if (owner != nullptr) add("Operator", recording.strings[owner->label == kNoIndex ? owner->name : owner->label]);
  if (event.label != kNoIndex) add("Name", recording.strings[event.label]);
  if (event.detail != kNoIndex && event.kind == EventKind::kKernel) {
    const LaunchShape& shape = recording.launch_shapes[event.detail];
    add("Launch", str_cat("grid ", join(shape.grid, "×"), ", block ", join(shape.block, "×")));
  } else if (event.detail != kNoIndex) {
    add("Shapes", join(profile::describe_shapes(recording.signatures[event.detail]), " "));
  }
  if (event.work != kNoIndex && recording.works[event.work].flops > 0)
    add("Work", format_flops(recording.works[event.work].flops));
  if (event.work != kNoIndex && recording.works[event.work].bytes > 0)
    add("Data", format_bytes(recording.works[event.work].bytes));
  if (event.stack != kNoIndex) add("Stack", recording.strings[event.stack]);
  return lines;
}

void write_timeline_window(const Request& request, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  const std::vector<Event>& events = recording.events;
  const auto number = [&](const char* key, std::int64_t otherwise) {
    return request.text(key).empty() ? otherwise : request.integer(key);
  };
  const Nanoseconds from = number("from", 0), to = number("to", kLatestTime);
  const std::int64_t limit = std::clamp<std::int64_t>(number("limit", kMostEvents), 1, kMostEvents);

  const std::vector<Index> rows = rows_of(recording), owners = owning_operators(recording);
  std::vector<Index> sent, heights(recording.tracks.size());
  Nanoseconds end = 0;
  for (Index i = 0; i < events.size(); ++i) {
    if (events[i].start <= to && events[i].end() >= from) sent.push_back(i);
    heights[events[i].track] = std::max(heights[events[i].track], rows[i] + 1);
    end = std::max(end, events[i].end());
  }
  out.begin_object().field("inWindow", sent.size()).field("end", end).key("kinds").list(kEventKindNames);
  if (std::ssize(sent) > limit) {
    std::ranges::nth_element(sent, sent.begin() + limit, std::greater{}, [&](Index i) { return events[i].duration; });
    sent.resize(limit);
    std::ranges::sort(sent);
  }
  out.key("tracks").begin_array();
  for (Index i = 0; i < recording.tracks.size(); ++i) {
    const Track& track = recording.tracks[i];
    out.begin_object().field("process", track.process).field("name", track.name).field("rows", heights[i]);
    out.field("onDevice", track.device.has_value()).end();
  }
  out.end();

  std::vector<std::string> texts;
  profile::Interner intern(texts);
  std::map<std::array<Index, 8>, Index> cache;
  const auto cached = [&](const std::array<Index, 8>& key, const auto& make) {
    const auto [entry, is_new] = cache.try_emplace(key);
    if (is_new) entry->second = intern(make());
    return entry->second;
  };
  const auto column = [&](const char* key, const auto& cell) {
    out.key(key).begin_array();
    for (const Index i : sent) out.value(cell(events[i], i));
    out.end();
  };
  Nanoseconds before = 0;
  column("startChange", [&](const Event& event, Index) { return event.start - std::exchange(before, event.start); });
  column("duration", [](const Event& event, Index) { return event.duration; });
  column("track", [](const Event& event, Index) { return event.track; });
  column("row", [&](const Event&, Index i) { return rows[i]; });
  column("kind", [](const Event& event, Index) { return static_cast<int>(event.kind); });
  column("name", [&](const Event& event, Index) {
    const bool is_kernel = event.kind == EventKind::kKernel && recording.format != TraceFormat::kDerived;
    return cached({event.name, is_kernel},
                  [&] { return is_kernel ? short_kernel_name(recording.name_of(event)) : recording.name_of(event); });
  });
  column("detail", [&](const Event& event, Index i) {
    const Event* owner = is_on_device(event.kind) && owners[i] != kNoIndex ? &events[owners[i]] : nullptr;
    return cached({event.name, 2 + static_cast<Index>(event.kind), event.label, event.detail, event.work, event.stack,
                   owner == nullptr ? kNoIndex : owner->name, owner == nullptr ? kNoIndex : owner->label},
                  [&] { return describe(recording, event, owner); });
  });
  column("launch", [&](const Event& event, Index) -> std::int64_t {
    if (!is_on_device(event.kind)) return -1;
    const auto launch = std::ranges::lower_bound(sent, event.parent);
    return launch != sent.end() && *launch == event.parent ? launch - sent.begin() : -1;
  });
  out.key("texts").list(texts).end();
}

const RouteRegistration kTimelineRoutes = {{"viewer/timeline", for_profile(write_timeline_window)}};

}  // namespace
}  // namespace tilecheck::views
