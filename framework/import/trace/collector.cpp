#include "import/trace/collector.h"

#include <tilecheck/error.h>
#include "core/text.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

constexpr std::size_t kMostEvents = 200'000'000;
constexpr std::string_view kKnownPhases = "iICnPNODVvRc()STpF=";  // Beside those that are read.

// Paddle writes one thread as two: `7(Python)` and `7(C++)`.
std::string_view without_language(std::string_view tid) {
  for (const std::string_view suffix : {"(Python)", "(C++)"}) {
    if (tid.ends_with(suffix)) tid.remove_suffix(suffix.size());
  }
  return tid;
}

// As in `conv2d[12.345 us]`, with the exact times among the arguments.
bool is_paddle_slice(const EventText& source) {
  return source[Arg::kStartTime].ends_with(" us") && source[Arg::kEndTime].ends_with(" us") &&
         source.name.ends_with("s]");
}

std::string kineto_device(const EventText& source) {
  if (parse_whole(source[Arg::kDeviceType]).value_or(0) == 0) return "cpu";
  return str_cat("gpu:", parse_whole(source[Arg::kDeviceId]).value_or(0));
}

}  // namespace

void Collector::add(const EventText& source) {
  if (source.phase.empty()) {
    // Paddle ends its list with `{}`.
    if (!source.name.empty() || !source.ts.empty() || !source.duration.empty()) skip(Flaw::kMalformedEvent, source);
    return;
  }
  const auto async_key = [&] { return str_cat(source.pid, '\0', source.category, '\0', source.id); };
  switch (source.phase.front()) {
    case 'X': add_whole_slice(source); break;
    case 'B': {
      const Index own = thread(source.pid, source.tid);
      open_by_thread_[own].push_back(begin_slice(source, own));
      break;
    }
    case 'E': end_slice(source, open_by_thread_[thread(source.pid, source.tid)], Flaw::kStrayEnd); break;
    case 'b': {
      DraftEvent* slice = begin_slice(source, thread(source.pid, str_cat("async ", source.category)));
      if (slice != nullptr) slice->is_async = true;
      open_by_async_id_[async_key()].push_back(slice);
      break;
    }
    case 'e': end_slice(source, open_by_async_id_[async_key()], Flaw::kUnpairedAsync); break;
    case 'M': add_metadata(source); break;
    case 's':
    case 't':
    case 'f': break;  // Arrows repeat what the correlation ids say.
    default:
      if (source.name == "[memory]") {
        add_memory_event(source);
      } else if (!source.duration.empty() && kKnownPhases.find(source.phase.front()) == std::string_view::npos) {
        skip(Flaw::kMalformedEvent, source);
      } else if (!source.name.starts_with("Iteration Start: ") && source.name != "Record Window End") {
        skip(Flaw::kUnusedPhase, source);
      }
  }
}

void Collector::skip(Flaw flaw, const EventText& source) {
  draft_.notes.add(flaw, draft_.notes.has(flaw) ? "" : str_cat(quote(source.name), " at ts ", quote(source.ts)));
}

Index Collector::thread(std::string_view pid, std::string_view tid) {
  if (tid.ends_with(')')) tid = without_language(tid);
  // Events of one thread mostly come together.
  if (last_thread_ != kNoIndex && draft_.threads[last_thread_].tid == tid && draft_.threads[last_thread_].pid == pid)
    return last_thread_;
  thread_key_.assign(pid).append(1, '\0').append(tid);
  last_thread_ = threads_.find_or(thread_key_, [&] {
    return append(draft_.threads, DraftThread{.pid = std::string(pid), .tid = std::string(tid)});
  });
  return last_thread_;
}

DraftEvent* Collector::begin_slice(const EventText& source, Index thread) {
  const bool is_paddle = is_paddle_slice(source);
  const auto start = parse_microseconds(is_paddle ? source[Arg::kStartTime] : source.ts);
  if (!start) {
    skip(Flaw::kBadTime, source);
    return nullptr;
  }
  if (draft_.events.size() == kMostEvents) {
    throw InputError({.what = "the trace has more than 200 million events", .fix = "record fewer steps"});
  }
  if (is_paddle && *start < earliest_paddle_start_) {
    earliest_paddle_start_ = *start;
    draft_.paddle_origin = std::clamp(parse_microseconds(source.ts).value_or(0) - *start, -kLatestTime, kLatestTime);
  }
  DraftEvent& slice = draft_.events.emplace_back();
  slice.event.start = *start;
  slice.event.name = details_.text(is_paddle ? source.name.substr(0, source.name.rfind('[')) : source.name);
  slice.event.track = thread;
  if (last_category_ == kNoIndex || draft_.categories[last_category_] != source.category)
    last_category_ = categories_(source.category);
  slice.category = last_category_;
  slice.correlation = parse_whole(source[Arg::kCorrelation]).value_or(kNoId);
  slice.external_id = parse_whole(source[Arg::kExternalId]).value_or(kNoId);
  details_.read(source, slice.event);
  read_xla_marks(source, slice);
  if (source.has(Arg::kDevice)) draft_.threads[thread].device = parse_whole(source[Arg::kDevice]);
  return &slice;
}

void Collector::read_xla_marks(const EventText& source, DraftEvent& slice) {
  slice.xla = {.hlo_op = source.has(Arg::kHloOp),
               .step = source.has(Arg::kStepNumber),
               .kernel = source.has(Arg::kKernelDetails),
               .copy = source.has(Arg::kCopyDetails),
               .fill = source.has(Arg::kFillDetails)};
  if (slice.xla.hlo_op) slice.event.label = details_.text(source[Arg::kHloOp]);
  if (slice.xla.step) slice.event.label = details_.text(source[Arg::kStepNumber]);
}

void Collector::set_end(DraftEvent& slice, Nanoseconds end) {
  if (end < slice.event.start) {
    slice.has_lost_time = true;
    draft_.notes.add(slice.is_async ? Flaw::kUnpairedAsync : Flaw::kNegativeDuration,
                     quote(draft_.recording.name_of(slice.event)));
  } else {
    slice.event.duration = end - slice.event.start;
  }
}

void Collector::add_whole_slice(const EventText& source) {
  DraftEvent* slice = begin_slice(source, thread(source.pid, source.tid));
  if (slice == nullptr) return;
  std::optional<Nanoseconds> end;
  if (is_paddle_slice(source)) {
    end = parse_microseconds(source[Arg::kEndTime]);
  } else if (source.duration.empty()) {
    end = slice->event.start;
    slice->has_lost_time = true;
    skip(Flaw::kLostTime, source);
  } else if (const auto duration = parse_microseconds(source.duration)) {
    end = slice->event.start + *duration;
  }
  if (end && *end <= kLatestTime) {
    set_end(*slice, *end);
  } else {
    draft_.events.pop_back();
    skip(Flaw::kBadTime, source);
  }
}

void Collector::end_slice(const EventText& source, std::vector<DraftEvent*>& open, Flaw if_none_is_open) {
  if (open.empty()) {
    skip(if_none_is_open, source);
    return;
  }
  DraftEvent* slice = open.back();
  open.pop_back();
  if (slice == nullptr) return;
  slice->was_paired = true;
  if (const auto end = parse_microseconds(source.ts)) {
    set_end(*slice, *end);
  } else {
    slice->is_dropped = true;
    skip(Flaw::kBadTime, source);
  }
}

void Collector::add_memory_event(const EventText& source) {
  const auto time = parse_microseconds(source.ts);
  if (!time) {
    skip(Flaw::kBadTime, source);
    return;
  }
  if (!parse_whole(source[source.has(Arg::kAllocated) ? Arg::kAllocated : Arg::kBytes])) {
    skip(Flaw::kLostAllocation, source);
    return;
  }
  constexpr std::int64_t kLargestSize = std::int64_t{1} << 50;
  const auto size = [&](Arg arg) {
    return std::clamp(parse_whole(source[arg]).value_or(0), -kLargestSize, kLargestSize);
  };
  const MemoryEvent event = {
      .time = *time,
      .device = source.has(Arg::kPlace) ? details_.text(source[Arg::kPlace]) : details_.text(kineto_device(source)),
      .address = parse_whole(source[Arg::kAddress]).value_or(0),
      .bytes = size(Arg::kBytes),
      .allocated = size(Arg::kAllocated),
      .reserved = size(Arg::kReserved),
      .peak_allocated = size(Arg::kPeakAllocated),
      .peak_reserved = size(Arg::kPeakReserved),
      .is_reservation = source.category.starts_with("Reserved")};
  draft_.memory.push_back({event, thread(source.pid, source.tid), source.has(Arg::kAllocated)});
}

void Collector::add_metadata(const EventText& source) {
  const auto name = [&] { return std::string(trim(draft_.recording.strings[details_.text(source[Arg::kName])])); };
  if (source.name == "process_name") {
    draft_.process_names[std::string(source.pid)] = name();
  } else if (source.name == "thread_name") {
    const Index named = thread(source.pid, source.tid);
    draft_.threads[named].name = without_language(name());
  }
}

void Collector::finish() {
  const auto drop = [&](const auto& open_slices) {
    for (const auto& [key, open] : open_slices) {
      for (DraftEvent* slice : open) {
        if (slice == nullptr) continue;
        slice->is_dropped = true;
        draft_.notes.add(slice->is_async ? Flaw::kUnpairedAsync : Flaw::kUnfinished,
                         quote(draft_.recording.name_of(slice->event)));
      }
    }
  };
  drop(open_by_thread_);
  drop(open_by_async_id_);
}

}  // namespace tilecheck::trace
