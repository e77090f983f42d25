// The viewer's private routes for events. Times are nanoseconds.
//
// `timeline` gives the events of a window, `from` and `to`, as columns. Of more than `limit` it gives a sample, and the
// viewer asks again as it zooms in. `match` searches all events, and gives one of those that it finds.
#include <utility>

#include "core/text.h"
#include "profile/analysis/idle.h"
#include "views/routes.h"
#include "views/viewer/event_descriptions.h"

namespace tilecheck::views {
namespace {

constexpr std::int64_t kMostEvents = 600'000;
constexpr std::int64_t kMostInARow = 16'384;  // Of a sample: several for each pixel.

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

std::int64_t integer_or(const Request& request, const char* key, std::int64_t otherwise) {
  return request.text(key).empty() ? otherwise : request.integer(key);
}

EventSearch search_of(const Request& request) {
  EventSearch search{.words = {}, .only = request.text("only")};
  const std::string text = to_lower(request.parameters.contains("search") ? request.parameters.at("search") : "");
  for (const std::string_view word : split(text, ' '))
    if (!word.empty()) search.words.emplace_back(word);
  return search;
}

struct SentEvent {
  Index event = 0;
  Nanoseconds covered = 0;  // The summed duration of the events that it stands for, itself included.
};

// Cuts each row into equal slices of time, and keeps one event of each: the one asked for, a match, or the longest.
std::vector<SentEvent> sample_events(const Recording& recording, const std::vector<SentEvent>& all,
                                     const std::vector<Index>& rows, Nanoseconds slice, const Request& request) {
  const std::vector<bool> found = find_events(recording, search_of(request));
  const std::int64_t asked_for = integer_or(request, "event", -1);
  const auto claim = [&](Index i) { return std::tuple(i == asked_for, bool{found[i]}, recording.events[i].duration); };
  std::vector<SentEvent> kept;
  std::map<std::pair<Index, Index>, std::size_t> latest_in_row;
  for (const SentEvent& each : all) {
    const Event& event = recording.events[each.event];
    const auto [latest, is_first] = latest_in_row.try_emplace({event.track, rows[each.event]}, kept.size());
    const bool is_alone = is_first || event.duration >= slice ||
                          recording.events[kept[latest->second].event].start / slice != event.start / slice;
    if (is_alone) {
      latest->second = kept.size();
      kept.push_back(each);
      continue;
    }
    SentEvent& other = kept[latest->second];
    other.covered += each.covered;
    if (claim(each.event) > claim(other.event)) other.event = each.event;
  }
  std::ranges::sort(kept, {}, &SentEvent::event);
  return kept;
}

struct TrackSize {
  Index rows = 0;
  Nanoseconds busy = 0;
};

std::vector<TrackSize> track_sizes(const Recording& recording, const std::vector<Index>& rows) {
  std::vector<TrackSize> sizes(recording.tracks.size());
  for (Index i = 0; i < rows.size(); ++i) {
    const Event& event = recording.events[i];
    TrackSize& size = sizes[event.track];
    size.rows = std::max(size.rows, rows[i] + 1);
    if (is_on_device(event.kind) ? is_device_work(event.kind) : rows[i] == 0) size.busy += event.duration;
  }
  return sizes;
}

// Where any stream of a device is busy. Spans that start in one slice of time are sent as one.
void write_whole_devices(const Recording& recording, profile::TimeSpan window, Nanoseconds slice, TreeWriter& out) {
  out.begin_array();
  for (const profile::DeviceUse& device : profile::device_use(recording, 0)) {
    std::vector<Nanoseconds> starts, ends, busy;
    for (const profile::TimeSpan& span : device.busy) {
      if (span.end < window.start || span.start > window.end) continue;
      if (starts.empty() || starts.back() / slice != span.start / slice) {
        starts.push_back(span.start);
        ends.push_back(0);
        busy.push_back(0);
      }
      ends.back() = span.end;
      busy.back() += span.length();
    }
    out.begin_object().field("name", device.name).key("starts").list(starts).key("ends").list(ends);
    out.key("busy").list(busy).end();
  }
  out.end();
}

void write_event_columns(const Recording& recording, const std::vector<SentEvent>& sent, const std::vector<Index>& rows,
                         TreeWriter& out) {
  const auto column = [&](const char* key, const std::function<std::int64_t(const Event&, const SentEvent&)>& cell) {
    out.key(key).begin_array();
    for (const SentEvent& each : sent) out.value(cell(recording.events[each.event], each));
    out.end();
  };
  std::int64_t last_id = 0, last_start = 0;
  EventDescriptions descriptions(recording);
  column("idChange",
         [&](const Event&, const SentEvent& each) { return each.event - std::exchange(last_id, each.event); });
  column("startChange",
         [&](const Event& event, const SentEvent&) { return event.start - std::exchange(last_start, event.start); });
  column("duration", [](const Event& event, const SentEvent&) { return event.duration; });
  column("hidden", [](const Event& event, const SentEvent& each) { return each.covered - event.duration; });
  column("track", [](const Event& event, const SentEvent&) { return event.track; });
  column("row", [&](const Event&, const SentEvent& each) { return rows[each.event]; });
  column("description", [&](const Event&, const SentEvent& each) { return descriptions.of(each.event); });
  column("launch", [&](const Event& event, const SentEvent&) -> std::int64_t {
    const auto launch = std::ranges::lower_bound(sent, event.parent, {}, &SentEvent::event);
    const bool is_sent = launch != sent.end() && launch->event == event.parent;
    return is_on_device(event.kind) && is_sent ? launch - sent.begin() : -1;
  });
  out.key("descriptions").begin_array();
  for (const EventDescription& each : descriptions.all()) {
    out.begin_object().field("kind", kEventKindNames[static_cast<std::size_t>(each.kind)]);
    out.field("name", each.name).field("group", each.group).key("facts").begin_array();
    for (const auto& [label, fact] : each.facts) out.begin_array().value(label).value(fact).end();
    out.end().end();
  }
  out.end();
}

void write_timeline_window(const Request& request, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  Nanoseconds end = 0;
  for (const Event& event : recording.events) end = std::max(end, event.end());
  const profile::TimeSpan window{std::clamp<Nanoseconds>(integer_or(request, "from", 0), 0, end),
                                 std::clamp<Nanoseconds>(integer_or(request, "to", end), 0, end)};
  const std::int64_t limit = std::clamp<std::int64_t>(integer_or(request, "limit", kMostEvents), 1, kMostEvents);

  std::vector<SentEvent> sent;
  for (Index i = 0; i < recording.events.size(); ++i)
    if (const Event& event = recording.events[i]; event.start <= window.end && event.end() >= window.start)
      sent.push_back({i, event.duration});
  out.begin_object().field("total", recording.events.size()).field("inWindow", sent.size()).field("end", end);

  const std::vector<Index> rows = rows_of(recording);
  const std::vector<TrackSize> sizes = track_sizes(recording, rows);
  std::int64_t all_rows = 0;
  out.key("tracks").begin_array();
  for (Index i = 0; i < recording.tracks.size(); ++i) {
    const Track& track = recording.tracks[i];
    out.begin_object().field("process", track.process).field("name", track.name).field("rows", sizes[i].rows);
    out.field("busy", sizes[i].busy).field("onDevice", track.device.has_value()).end();
    all_rows += sizes[i].rows;
  }
  out.end();

  Nanoseconds slice = 1;
  if (std::ssize(sent) > limit) {
    slice += std::max<Nanoseconds>(window.length(), 0) / std::clamp<std::int64_t>(limit / all_rows, 1, kMostInARow);
    sent = sample_events(recording, sent, rows, slice, request);
  }
  write_whole_devices(recording, window, slice, out.key("devices"));
  write_event_columns(recording, sent, rows, out);
  out.end();
}

// `event` is where the search stands, if anywhere, and `step` is 1 for the next match or -1 for the one before.
void write_match(const Request& request, const Profile& profile, TreeWriter& out) {
  const Recording& recording = profile.recording();
  const std::vector<bool> is_found = find_events(recording, search_of(request));
  std::vector<Index> found;
  for (Index i = 0; i < is_found.size(); ++i)
    if (is_found[i]) found.push_back(i);
  out.begin_object().field("count", found.size());
  if (!found.empty()) {
    std::ranges::stable_sort(found, {}, [&](Index i) { return recording.events[i].start; });
    const auto current = std::ranges::find(found, integer_or(request, "event", -1));
    const bool goes_back = integer_or(request, "step", 1) < 0;
    std::size_t position = goes_back ? found.size() - 1 : 0;
    if (current != found.end())
      position = (current - found.begin() + (goes_back ? found.size() - 1 : 1)) % found.size();
    const Event& event = recording.events[found[position]];
    out.key("next").begin_object().field("position", position).field("id", found[position]);
    out.field("start", event.start).field("duration", event.duration).end();
  }
  out.end();
}

const RouteRegistration kTimelineRoutes = {{"viewer/timeline", for_report(write_timeline_window)},
                                           {"viewer/match", for_report(write_match)}};

}  // namespace
}  // namespace tilecheck::views
