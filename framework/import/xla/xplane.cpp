// The .xplane.pb of XLA's profiler: planes, which are hosts and devices, with lines of events.
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "import/input_file.h"
#include "import/text/scan.h"
#include "import/trace/ranks.h"
#include "import/xla/xla_events.h"

namespace tilecheck::trace {
namespace {

using protozero::pbf_reader;

// Field numbers, from xplane.proto.
enum SpaceField : std::uint8_t { kSpacePlanes = 1, kSpaceErrors = 2, kSpaceWarnings = 3 };
enum PlaneField : std::uint8_t {
  kPlaneName = 2,
  kPlaneLines = 3,
  kPlaneEventNames = 4,
  kPlaneStatNames = 5,
  kPlaneStats = 6
};
enum LineField : std::uint8_t { kLineId = 1, kLineName = 2, kLineStartNs = 3, kLineEvents = 4 };
enum EventField : std::uint8_t {
  kEventNameId = 1,
  kEventOffsetPs = 2,
  kEventDurationPs = 3,
  kEventStats = 4,
  kEventOccurrences = 5
};
enum StatField : std::uint8_t {
  kStatNameId = 1,
  kStatUnsigned = 3,
  kStatSigned = 4,
  kStatText = 5,
  kStatReference = 7
};
enum NameField : std::uint8_t { kMapKey = 1, kMapValue = 2, kNameText = 2, kNameDisplay = 4 };

// A message whose fields are read by number. A field of another wire type than expected is absent.
class Message {
 public:
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  std::optional<std::int64_t> number(protozero::pbf_tag_type field) const {
    pbf_reader reader(bytes_.data(), bytes_.size());
    return reader.next(field, protozero::pbf_wire_type::varint) ? std::optional(reader.get_int64()) : std::nullopt;
  }
  std::string_view text(protozero::pbf_tag_type field) const {
    pbf_reader reader(bytes_.data(), bytes_.size());
    return next_text(reader, field).value_or("");
  }
  template <class Take>
  void each(protozero::pbf_tag_type field, const Take& take) const {
    pbf_reader reader(bytes_.data(), bytes_.size());
    while (const auto bytes = next_text(reader, field)) take(Message(*bytes));
  }
  std::string_view bytes() const { return bytes_; }

 private:
  static std::optional<std::string_view> next_text(pbf_reader& reader, protozero::pbf_tag_type field) {
    if (!reader.next(field, protozero::pbf_wire_type::length_delimited)) return std::nullopt;
    const protozero::data_view view = reader.get_view();
    return std::string_view(view.data(), view.size());
  }

  std::string_view bytes_;
};

// As in "regs:32 static_shared:0 dynamic_shared:1024 grid:8,1,1 block:256,1,1 occ_pct:50".
LaunchShape shape_in_details(std::string_view details) {
  const auto count = [](std::optional<double> number) {
    return static_cast<std::int64_t>(std::clamp<double>(number.value_or(0), 0, INT32_MAX));
  };
  const auto triple = [&](std::string_view key) {
    std::vector<std::string_view> sizes = split(until(after(details, key).value_or(""), " "), ',');
    sizes.resize(3);
    return std::array{count(parse_number(sizes[0])), count(parse_number(sizes[1])), count(parse_number(sizes[2]))};
  };
  return {.grid = triple("grid:"),
          .block = triple("block:"),
          .registers_per_thread = count(number_after(details, "regs:")),
          .shared_memory = count(number_after(details, "static_shared:")) +
                           count(number_after(details, "dynamic_shared:")) +
                           count(number_after(details, "group_mem:"))};
}

class XPlaneReader {
 public:
  Draft read(const Message& space) {
    draft_.recording.format = TraceFormat::kXla;
    space.each(kSpacePlanes, [&](const Message& plane) { read_plane(plane); });
    space.each(kSpaceErrors, [&](const Message& error) { note_failure(error.bytes()); });
    space.each(kSpaceWarnings, [&](const Message& warning) {
      if (contains(to_lower(warning.bytes()), "drop")) note_failure(warning.bytes());
    });
    apply_xla_meanings(draft_);
    return std::move(draft_);
  }

 private:
  void note_failure(std::string_view text) { draft_.notes.add(Flaw::kProfilerFailed, quote(clean_utf8(text))); }

  void read_plane(const Message& plane) {
    event_names_.clear();
    stat_names_.clear();
    plane.each(kPlaneEventNames, [&](const Message& entry) {
      // A TPU's op is named by its whole line of HLO.
      const Message names(entry.text(kMapValue));
      std::string_view name = names.text(kNameText);
      if (name.starts_with('%')) name = until(name.substr(1), " ");
      event_names_[entry.number(kMapKey).value_or(0)] = {name.empty() ? names.text(kNameDisplay) : name};
    });
    plane.each(kPlaneStatNames, [&](const Message& entry) {
      stat_names_[entry.number(kMapKey).value_or(0)] = Message(entry.text(kMapValue)).text(kNameText);
    });
    const std::string pid = str_cat(draft_.process_names.size());
    const std::string& name = draft_.process_names[pid] = clean_utf8(plane.text(kPlaneName));
    plane.each(kPlaneStats, [&](const Message& stat) {
      if (name_of(stat) != "device_type_string" && name_of(stat) != "gpu_device_name") return;
      draft_.recording.devices.push_back(
          {.id = parse_integer(name.substr(name.rfind(':') + 1)).value_or(0), .name = text_of(stat)});
    });
    plane.each(kPlaneLines, [&](const Message& line) { read_line(line, pid); });
  }

  void read_line(const Message& line, const std::string& pid) {
    const Index thread = append(draft_.threads, DraftThread{.pid = pid,
                                                            .tid = str_cat(line.number(kLineId).value_or(0)),
                                                            .name = clean_utf8(line.text(kLineName))});
    const Nanoseconds origin = line.number(kLineStartNs).value_or(0);
    const bool is_serial = draft_.threads[thread].name == "XLA Ops";
    Nanoseconds previous_end = -kLatestTime;
    line.each(kLineEvents, [&](const Message& source) {
      const std::int64_t offset = source.number(kEventOffsetPs).value_or(0),
                         duration = source.number(kEventDurationPs).value_or(0);
      if (origin < 0 || origin > kLatestTime / 2 || duration < 0 || duration > kLatestTime ||
          source.number(kEventOccurrences))
        return draft_.notes.add(Flaw::kBadTime, quote(draft_.threads[thread].name));
      Event event{.start = origin + offset / kPicoseconds,
                  .duration = duration / kPicoseconds,
                  .name = event_name(source.number(kEventNameId).value_or(0)),
                  .track = thread};
      if (is_serial) carry_remainder(duration % kPicoseconds, previous_end, event);
      previous_end = event.end();
      DraftEvent& slice = draft_.events.emplace_back(DraftEvent{.event = event});
      source.each(kEventStats, [&](const Message& stat) { read_stat(stat, slice); });
    });
  }

  // A TPU times its ops in picoseconds. What one op loses by rounding goes to a later one, so that totals stay true.
  void carry_remainder(std::int64_t picoseconds, Nanoseconds previous_end, Event& event) {
    remainder_ += picoseconds;
    event.duration += remainder_ / kPicoseconds;
    remainder_ %= kPicoseconds;
    if (previous_end - event.start <= 2) event.start = std::max(event.start, previous_end);
  }

  Index event_name(std::int64_t id) {
    EventName& name = event_names_[id];
    if (name.index == kNoIndex) name.index = intern_(clean_utf8(name.text));
    return name.index;
  }

  std::string_view name_of(const Message& stat) { return stat_names_[stat.number(kStatNameId).value_or(0)]; }

  static std::optional<std::int64_t> number_of(const Message& stat) {
    const auto number = stat.number(kStatUnsigned);
    return number ? number : stat.number(kStatSigned);
  }

  std::string text_of(const Message& stat) {
    if (const auto number = number_of(stat)) return str_cat(*number);
    const auto reference = stat.number(kStatReference);
    return clean_utf8(reference ? stat_names_[*reference] : stat.text(kStatText));
  }

  void read_stat(const Message& stat, DraftEvent& slice) {
    const std::string_view name = name_of(stat);
    if (name == "correlation_id") slice.correlation = number_of(stat).value_or(kNoId);
    if (name == "hlo_op") slice.xla.hlo_op = true;
    if (name == "step_num") slice.xla.step = true;
    if (name == "hlo_op" || name == "step_num") slice.event.label = intern_(text_of(stat));
    if (name == "memcpy_details") slice.xla.copy = true;
    if (name == "memset_details") slice.xla.fill = true;
    if (name != "kernel_details") return;
    slice.xla.kernel = true;
    const std::string details = text_of(stat);
    slice.event.detail = launch_shapes_.find_or(
        details, [&] { return append(draft_.recording.launch_shapes, shape_in_details(details)); });
  }

  struct EventName {
    std::string_view text;
    Index index = kNoIndex;  // Set when an event has it, as a plane also names whole programs.
  };
  static constexpr std::int64_t kPicoseconds = 1000;  // In a nanosecond.

  Draft draft_;
  Interner intern_{draft_.recording.strings};
  TextCache launch_shapes_;
  std::unordered_map<std::int64_t, EventName> event_names_;
  std::unordered_map<std::int64_t, std::string_view> stat_names_;
  std::int64_t remainder_ = kPicoseconds / 2;
};

Draft read_xplane(const std::string& path) {
  InputFile file(path);
  const MappedFile space(file.inflated_path());
  try {
    return XPlaneReader().read(Message(space.bytes()));
  } catch (const protozero::exception&) {
    refuse_cut_file(path, "the rest of a plane");
  }
}

// It has no magic number, but its first plane's name comes within a few bytes.
bool starts_like_xplane(const FileStart& file) {
  const std::string_view start = file.bytes.substr(0, 40);
  const std::size_t name_at = start.find('\x12');
  return start.starts_with('\n') && name_at != std::string_view::npos &&
         std::ranges::any_of(std::array{"/host:", "/device:", "Task Environment", "Host CPUs", "#Chip"},
                             [&](std::string_view name) { return contains(start.substr(name_at), name); });
}

// The profiler writes a trace beside each XPlane, which has the same events or fewer.
Report read_xplanes(const SourceFiles& files, const OpenOptions& /*options*/) {
  SourceFiles planes = files;
  if (files.paths.size() > 1)
    std::erase_if(planes.paths, [](const std::string& path) { return InputFile(path).start(1) == "{"; });
  return read_ranks(planes, read_xplane);
}

const ImporterRegistration kXPlaneImporter({
    .name = "xplane",
    .summary = "an .xplane.pb of JAX's or TensorFlow's profiler",
    .recognises = starts_like_xplane,
    .refines = "jax",
    .read = read_xplanes,
    .combines_files = true,
    .inflates = true,
});

}  // namespace
}  // namespace tilecheck::trace
