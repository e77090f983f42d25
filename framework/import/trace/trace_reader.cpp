#include "import/trace/trace_reader.h"

#include <algorithm>
#include <cstdio>
#include <span>
#include <utility>

#include <tilecheck/error.h>
#include "core/text.h"
#include "import/byte_stream.h"
#include "import/trace/repair.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

constexpr std::size_t kWindow = std::size_t{256} << 10;  // With its index, it stays in the cache.
constexpr std::size_t kLargestEvent = std::size_t{16} << 20;
constexpr std::size_t kLargestEntry = std::size_t{1} << 30;
constexpr std::size_t kLargestKeptEntry = std::size_t{1} << 20;
// A try at a broken event may scan far ahead, so a file of nothing else must not go on for ever.
constexpr int kMostMalformed = 100'000;
constexpr int kCostOfLongScan = 5'000;
constexpr std::string_view kSeparators = ", \t\r\n";
constexpr std::string_view kFiller(", \t\r\n\x1a\0", 7);  // What copying may leave after the end.
// A real event's times alone take several bytes of gzip. Far denser files would fill the memory within seconds.
constexpr std::uint64_t kEventsOfAnyDensity = 1'000'000;

void skip_byte_order_mark(ByteStream& stream) {
  const std::string_view start = stream.peek(3);
  if (start.starts_with("\xEF\xBB\xBF")) stream.consume(3);
}

class TraceReader {
 public:
  TraceReader(const std::string& path, const EventHandler& handle, Notes& notes)
      : path_(path),
        stream_(path),
        handle_([this, &handle](const EventText& event) {
          ++events_;
          handle(event);
        }),
        notes_(notes) {}

  Literal read() {
    skip_byte_order_mark(stream_);
    Literal entries;
    const int first = stream_.skip(kJsonSpace);
    if (first == '[') {
      read_events();
    } else if (first == '{') {
      entries = read_object();
    } else if (stream_.peek(2).starts_with("\xFF\xFE") || stream_.peek(2).starts_with("\xFE\xFF")) {
      refuse("is in UTF-16", "save it as UTF-8");
    } else {
      refuse("is not a trace: it starts with neither '[' nor '{'", "give a Chrome trace-event file");
    }
    if (stream_.skip(kFiller) != EOF) notes_.add(Flaw::kTrailingText, stream_.place());
    if (stream_.was_cut_short()) note_cut();
    return entries;
  }

 private:
  [[noreturn]] void refuse(const std::string& what, const std::string& fix) const {
    throw InputError({.where = path_, .what = what, .fix = fix});
  }

  void note_cut() {
    if (!std::exchange(is_cut_, true)) notes_.add(Flaw::kCutShort, stream_.place());
    stream_.consume(stream_.peek(0).size());
  }

  // Empty if the file ends inside the value, or it is larger than the limit.
  std::optional<RepairedValue> next_value(std::size_t limit) {
    for (std::size_t wanted = 4096; wanted <= limit; wanted *= 4) {
      const std::string_view text = stream_.peek(wanted).substr(0, wanted);
      auto value = repair_value(text);
      if (value || text.size() < wanted) return value;
    }
    return std::nullopt;
  }

  Literal read_object() {
    Literal entries;
    entries.kind = Literal::Kind::kDictionary;
    bool has_events = false;
    stream_.consume(1);
    while (!is_cut_ && stream_.skip(kSeparators) != '}') {
      const std::string key = read_key();
      if (key == "traceEvents" && stream_.skip(kJsonSpace) == '[') {
        has_events = true;
        read_events();
        if (stream_.skip(kSeparators) == EOF) note_cut();
      } else if (!is_cut_) {
        read_entry(key, entries);
      }
    }
    if (!is_cut_) stream_.consume(1);
    if (!has_events) {
      refuse(is_cut_ ? "is cut short before its \"traceEvents\"" : "has no list named \"traceEvents\"",
             "give a whole Chrome trace-event file");
    }
    return entries;
  }

  std::string read_key() {
    const auto key = next_value(kLargestKeptEntry);
    if (key) stream_.consume(key->length);
    const int next = key ? stream_.skip(kJsonSpace) : EOF;
    if (!key || next == EOF) {
      note_cut();
      return {};
    }
    if (next != ':' || !key->json.starts_with('"')) {
      throw InputError({.where = stream_.where(),
                        .what = "expected a quoted key and a colon",
                        .fix = "repair the JSON there, or record the trace again"});
    }
    stream_.consume(1);
    return std::string(bare(key->json));
  }

  void read_entry(const std::string& key, Literal& entries) {
    stream_.skip(kJsonSpace);
    const auto value = next_value(kLargestEntry);
    if (!value) {
      note_cut();
      return;
    }
    stream_.consume(value->length);
    if (value->length > kLargestKeptEntry) return;
    if (auto literal = parse_json_literal(value->json)) {
      literal->key = key;
      entries.items.push_back(std::move(*literal));
    }
  }

  void read_events() {
    stream_.consume(1);
    std::uint64_t slow_until = 0;
    for (int next = stream_.skip(kJsonSpace); next != ']'; next = stream_.skip(kSeparators)) {
      if (next == EOF) {
        if (!is_cut_) notes_.add(Flaw::kUnclosed);
        return;
      }
      if (stream_.offset() < slow_until) {
        read_one_slowly();
      } else {
        slow_until = read_window();
      }
      if (events_ > kEventsOfAnyDensity && events_ > stream_.stored_offset())
        refuse("holds more events than its gzip data has bytes, which no profiler's trace does",
               "if it is the right file, inflate it with gunzip first");
    }
    stream_.consume(1);
  }

  // Reads as far as simdjson can. Returns the offset of the window's end.
  std::uint64_t read_window() {
    const std::string_view text = stream_.peek(kWindow).substr(0, kWindow);
    const std::size_t length = last_event_boundary(text).value_or(0);
    const std::uint64_t end = stream_.offset() + std::max<std::size_t>(length, 1);

    // The frame goes around the events in place, which spares a copy of every byte.
    const std::span<char> array(stream_.window() - 1, 1 + length + EventParser::kEnd.size());
    const std::span<char> tail = array.last(EventParser::kEnd.size());
    const char before = std::exchange(array.front(), '[');
    const std::string after(tail.begin(), tail.end());
    std::ranges::copy(EventParser::kEnd, tail.begin());
    const std::size_t done = parser_.parse({array.data(), array.size()}, handle_);
    array.front() = before;
    std::ranges::copy(after, tail.begin());
    if (done > 0) stream_.consume(done - 1);
    return end;
  }

  void read_one_slowly() {
    if (const auto value = next_value(kLargestEvent)) {
      std::string array = "[" + value->json + std::string(EventParser::kEnd);
      const std::size_t length = array.size();
      array.resize(length + ByteStream::kPadding);
      if (parser_.parse({array.data(), length}, handle_) > 0) {
        if (value->had_bad_bytes) notes_.add(Flaw::kBadBytes, stream_.place());
        if (value->had_unescaped_text) notes_.add(Flaw::kUnescapedText, stream_.place());
        stream_.consume(value->length);
      } else {
        malformed_ += static_cast<int>(value->length / (kLargestEvent / kCostOfLongScan));
        // Its brackets may have swallowed good events, so go on from the first that follows.
        skip_malformed(first_event_boundary(stream_.peek(0).substr(0, value->length)).value_or(value->length));
      }
    } else if (const auto boundary = first_event_boundary(stream_.peek(0))) {
      malformed_ += kCostOfLongScan;
      skip_malformed(*boundary);
    } else if (stream_.peek(kLargestEvent).size() < kLargestEvent) {
      note_cut();
    } else {
      throw InputError({.where = stream_.where(),
                        .what = "an event is larger than 16 MiB",
                        .fix = "repair the JSON there, or record the trace again"});
    }
  }

  void skip_malformed(std::size_t length) {
    if (++malformed_ > kMostMalformed) {
      throw InputError(
          {.where = stream_.where(), .what = "too many events are not JSON", .fix = "record the trace again"});
    }
    notes_.add(Flaw::kMalformedEvent, stream_.place());
    stream_.consume(length);
  }

  const std::string& path_;
  ByteStream stream_;
  std::uint64_t events_ = 0;
  EventHandler handle_;
  Notes& notes_;
  EventParser parser_;
  bool is_cut_ = false;
  int malformed_ = 0;
};

}  // namespace

Literal read_trace_events(const std::string& path, const EventHandler& handle, Notes& notes) {
  return TraceReader(path, handle, notes).read();
}

}  // namespace tilecheck::trace
