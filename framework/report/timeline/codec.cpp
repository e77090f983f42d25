#include "report/timeline/codec.h"

#include <algorithm>
#include <cstring>

#include "core/text.h"
#include "report/timeline/members.h"
#include "report/timeline/steps.h"

namespace tilecheck {
namespace {

template <class T>
concept IsTriple = std::is_same_v<T, std::array<std::int64_t, 3>>;

// Every member of a columnar record is stored as an integer. "No index" is -1.
template <class T>
std::int64_t to_cell(T value) {
  if constexpr (std::is_same_v<T, Index>) return value == kNoIndex ? -1 : std::int64_t{value};
  return static_cast<std::int64_t>(value);
}

template <class T>
bool from_cell(std::int64_t cell, T& value) {
  if constexpr (std::is_enum_v<T>) {
    if (cell < 0 || cell >= std::ssize(words_of(value))) return false;
  }
  value = static_cast<T>(cell);
  return to_cell(value) == cell;
}

// The same member of another record.
template <class Member, class Record, class Other>
auto& member_in(Other& other, const Record& record, const Member& member) {
  using Byte = std::conditional_t<std::is_const_v<Other>, const char, char>;
  const auto offset = reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&record);
  return *reinterpret_cast<std::conditional_t<std::is_const_v<Other>, const Member, Member>*>(
      reinterpret_cast<Byte*>(&other) + offset);
}

// A column that holds nothing but its member's initial value is left out, unless it is the first.
template <class Record>
void write_columns(TreeWriter& out, const std::vector<Record>& rows) {
  const Record blank{};
  bool is_first = true;
  out.begin_object();
  members(
      [&](const char* key, const auto& initial) {
        const auto differs = [&](const Record& row) { return member_in(row, blank, initial) != initial; };
        if (!std::exchange(is_first, false) && std::ranges::none_of(rows, differs)) return;
        out.key(key).begin_array();
        for (const Record& row : rows) out.value(to_cell(member_in(row, blank, initial)));
        out.end();
      },
      blank);
  out.end();
}

template <class Record>
void read_columns(const Field& field, std::vector<Record>& rows) {
  const Record blank{};
  bool is_first = true;
  members(
      [&](const char* key, const auto& initial) {
        const std::optional<Field> column = is_first ? field[key] : field.find(key);
        if (!column) return;
        const std::vector<std::int64_t> cells = column->as_integers();
        if (std::exchange(is_first, false)) rows.resize(cells.size());
        if (cells.size() != rows.size()) column->fail(str_cat("has ", cells.size(), " entries, not ", rows.size()));
        for (std::size_t i = 0; i < rows.size(); ++i) {
          if (!from_cell(cells[i], member_in(rows[i], blank, initial)))
            column->fail(str_cat("entry ", i, " is out of range"));
        }
      },
      blank);
}

template <class T>
void write_timeline_part(TreeWriter& out, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    out.value(value);
  } else if constexpr (std::is_enum_v<T>) {
    out.value(words_of(value)[static_cast<std::size_t>(value)]);
  } else if constexpr (IsColumnar<T>) {
    write_columns(out, value);
  } else if constexpr (IsList<T> || IsTriple<T>) {
    out.begin_array();
    for (const auto& item : value) write_timeline_part(out, item);
    out.end();
  } else {
    out.begin_object();
    members(
        [&]<class Member>(const char* key, const Member& member) {
          if constexpr (IsOptional<Member>) {
            if (member) write_timeline_part(out.key(key), *member);
          } else {
            write_timeline_part(out.key(key), member);
          }
        },
        value);
    out.end();
  }
}

template <class T>
void read_timeline_part(const Field& field, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = field.as_bool();
  } else if constexpr (std::is_integral_v<T>) {
    value = field.as_integer();
  } else if constexpr (std::is_floating_point_v<T>) {
    value = field.as_number();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = field.as_string();
  } else if constexpr (std::is_enum_v<T>) {
    const auto words = words_of(value);
    const auto word = std::ranges::find(words, field.as_string());
    if (word == words.end()) field.fail("unknown value " + quote(field.as_string()), "use one of " + join(words, ", "));
    value = static_cast<T>(word - words.begin());
  } else if constexpr (IsOptional<T>) {
    read_timeline_part(field, value.emplace());
  } else if constexpr (IsColumnar<T>) {
    read_columns(field, value);
  } else if constexpr (IsTriple<T>) {
    const std::vector<std::int64_t> sizes = field.as_integers();
    if (sizes.size() != value.size()) field.fail("expected three integers");
    std::ranges::copy(sizes, value.begin());
  } else if constexpr (IsList<T>) {
    for (const Field& item : field.items()) read_timeline_part(item, value.emplace_back());
  } else {
    members(
        [&](const char* key, auto& member) {
          if (const auto found = field.find(key)) read_timeline_part(*found, member);
        },
        value);
  }
}

template <class T>
void describe_timeline_part(TreeWriter& out);

template <class Record, bool kAsColumns>
void describe_record(TreeWriter& out) {
  const Record record{};
  out.field("type", "object").key("properties").begin_object();
  members(
      [&]<class Member>(const char* key, const Member& /*member*/) {
        describe_timeline_part<std::conditional_t<kAsColumns, std::vector<std::int64_t>, Member>>(
            out.key(key).begin_object());
        if constexpr (kAsColumns && std::is_enum_v<Member>) {
          out.field("description", "Positions, from 0, in: " + join(words_of(Member{}), ", "));
        }
        out.end();
      },
      record);
  out.end();
}

template <class T>
void describe_timeline_part(TreeWriter& out) {
  if constexpr (std::is_arithmetic_v<T>) {
    out.field("type", std::is_same_v<T, bool> ? "boolean" : std::is_integral_v<T> ? "integer" : "number");
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.field("type", "string");
  } else if constexpr (std::is_enum_v<T>) {
    out.key("enum").list(words_of(T{}));
  } else if constexpr (IsOptional<T>) {
    describe_timeline_part<typename T::value_type>(out);
  } else if constexpr (IsColumnar<T>) {
    describe_record<typename T::value_type, true>(out);
  } else if constexpr (IsList<T> || IsTriple<T>) {
    describe_timeline_part<typename T::value_type>(out.field("type", "array").key("items").begin_object());
    out.end();
  } else {
    describe_record<T, false>(out);
  }
}

bool is_none_or_below(Index index, std::size_t size) { return index == kNoIndex || index < size; }
bool is_in_range(std::int64_t value) { return value >= -kLatestTime && value <= kLatestTime; }

// What is wrong with an event, or null.
const char* fault_of(const Recording& recording, std::size_t position) {
  const Event& event = recording.events[position];
  const std::size_t strings = recording.strings.size();
  const std::size_t details =
      event.kind == EventKind::kKernel ? recording.launch_shapes.size() : recording.signatures.size();
  if (event.start < 0 || event.duration < 0 || event.duration > kLatestTime - event.start)
    return "has a time out of range";
  if (event.name >= strings || event.track >= recording.tracks.size() || !is_none_or_below(event.label, strings) ||
      !is_none_or_below(event.stack, strings) || !is_none_or_below(event.detail, details) ||
      !is_none_or_below(event.work, recording.works.size())) {
    return "refers past the end of a table";
  }
  if (!is_none_or_below(event.parent, position)) return "comes before its parent";
  const Event& before = recording.events[position == 0 ? 0 : position - 1];
  return std::pair(event.track, event.start) < std::pair(before.track, before.start) ? "is out of order" : nullptr;
}

void check(const Field& field, const Recording& recording) {
  Nanoseconds total = 0;
  for (std::size_t i = 0; i < recording.events.size(); ++i) {
    if (const char* fault = fault_of(recording, i)) field["events"].fail(str_cat("event ", i, " ", fault));
    total += recording.events[i].duration;
    if (total > kLatestTime) field["events"].fail("the durations add up to more than a century");
  }
  for (const MemoryEvent& event : recording.memory) {
    if (event.device >= recording.strings.size() || !is_none_or_below(event.owner, recording.events.size()) ||
        !is_in_range(event.time) || !is_in_range(event.bytes)) {
      field["memory"].fail(str_cat("entry ", &event - recording.memory.data(), " is out of range"));
    }
  }
  if (!is_in_range(recording.origin)) field["origin"].fail("is out of range");
}

}  // namespace

void write_timeline(TreeWriter& out, const Timeline& timeline) { write_timeline_part(out, timeline); }

Timeline decode_timeline(const Field& field) {
  Timeline timeline;
  for (const Field& item : field["recordings"].items()) {
    Recording& recording = timeline.recordings.emplace_back();
    read_timeline_part(item, recording);
    check(item, recording);
    index_steps(recording);
  }
  if (timeline.recordings.empty()) field["recordings"].fail("is empty", "leave the timeline out");
  return timeline;
}

void describe_timeline(TreeWriter& out) {
  out.field("description",
            "An imported trace. Times are nanoseconds. Events are columns, sorted by track and then start. They refer "
            "to the recording's other lists, and to an earlier event as their parent, by position; -1 is none.");
  describe_timeline_part<Timeline>(out);
}

}  // namespace tilecheck
