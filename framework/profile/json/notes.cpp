#include "profile/json/notes.h"

#include <algorithm>
#include <iterator>

namespace tilecheck::profile {
namespace {

struct FlawText {
  std::string_view id;
  std::string_view text;
  bool is_loss;
};

// In the order of Flaw.
constexpr auto kFlaws = std::to_array<FlawText>({
    {"cut_short", "the file is cut short; the whole events before the cut are kept", true},
    {"malformed_event", "events that cannot be parsed were skipped", true},
    {"bad_time", "events with a missing or impossible time were skipped", true},
    {"stray_end", "end events with no beginning were skipped", true},
    {"unfinished", "events that never end were skipped", true},
    {"trailing_text", "text after the end of the trace was ignored", true},
    {"unclosed", "the list of events is never closed", false},
    {"bad_bytes", "events had bytes that are not UTF-8, now U+FFFD", false},
    {"unescaped_text", "events had raw quotes or line breaks in a string, kept as text", false},
    {"unknown_escape", "names had raw backslashes, kept as text", false},
    {"negative_duration", "negative durations were taken as zero", false},
    {"unreadable_shapes", "lists of shapes could not be read", false},
    {"partial_overlap", "slices end after the slice that they start in", false},
    {"stream_overlap",
     "kernels start before an earlier one on their stream ends; compare kernels.time with kernels.busy", false},
    {"kernel_without_launch", "kernels have no launch in the file, so belong to no operator", false},
    {"unused_phase", "counters, instants and other events without a duration are not shown", false},
});
static_assert(kFlaws.size() == static_cast<std::size_t>(Flaw::kUnusedPhase) + 1);

}  // namespace

void Notes::add(Flaw flaw, const std::string& place, std::int64_t count) {
  by_flaw_.resize(kFlaws.size());
  const auto position = static_cast<std::size_t>(flaw);
  ImportNote& note = by_flaw_[position];
  if (note.count == 0) {
    const FlawText& text = kFlaws.at(position);
    note = {std::string(text.id), std::string(text.text), 0, place, text.is_loss};
  }
  note.count += count;
}

std::vector<ImportNote> Notes::list() const {
  std::vector<ImportNote> notes;
  std::ranges::copy_if(by_flaw_, std::back_inserter(notes), [](const ImportNote& note) { return note.count > 0; });
  return notes;
}

}  // namespace tilecheck::profile
