#include "import/trace/notes.h"

#include <algorithm>
#include <iterator>

namespace tilecheck::trace {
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
    {"lost_time", "the profiler lost the times of events, which count as taking none", true},
    {"negative_duration", "events end before they begin, and count as taking no time", true},
    {"lost_kernel", "kernels were launched, but the profiler did not record them", true},
    {"lost_allocation", "memory events with no readable size were skipped", true},
    {"profiler_dropped", "the profiler says that its buffers were full", true},
    {"profiler_failed", "the profiler reported errors or dropped events", true},
    {"event_limit", "the trace stops at its writer's limit of a million events; open the .xplane.pb instead", true},
    {"untraced_graph", "CUDA graphs ran whose kernels were not recorded; record with --cuda-graph-trace=node", true},
    {"lost_name", "kernels have no name in the file", true},
    {"open_range", "ranges were still open when the recording stopped, and end with it", false},
    {"unclosed", "the list of events is never closed", false},
    {"bad_bytes", "events had bytes that are not UTF-8, now U+FFFD", false},
    {"unescaped_text", "events had raw quotes or line breaks in a string, kept as text", false},
    {"unknown_escape", "names had raw backslashes, kept as text", false},
    {"unpaired_async", "async events that lack a beginning or an end are not shown", false},
    {"unreadable_shapes", "lists of shapes could not be read", false},
    {"partial_overlap", "slices end after the slice that they start in", false},
    {"stream_overlap",
     "kernels start before an earlier one on their stream ends; compare kernels.time with kernels.busy", false},
    {"kernel_without_launch", "kernels have no launch in the file, so belong to no operator", false},
    {"kernel_outside", "kernels were launched at an end of the recording, and are not in it", false},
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

}  // namespace tilecheck::trace
