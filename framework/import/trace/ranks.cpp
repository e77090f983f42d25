#include "import/trace/ranks.h"

#include <algorithm>
#include <cctype>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "import/byte_stream.h"
#include "import/trace/assemble.h"
#include "profile/work/attribution.h"

namespace tilecheck::trace {
namespace {

// Paddle writes WORKER_time_STAMP.paddle_trace.json, and PyTorch WORKER.STAMP.pt.trace.json.
void name_worker(const std::string& path, Recording& recording) {
  std::string name = clean_utf8(file_name(path));
  for (const std::string_view suffix : {".gz", ".json", ".paddle_trace", ".xplane.pb"}) {
    if (name.ends_with(suffix) && name != suffix) name.resize(name.size() - suffix.size());
  }
  if (name.ends_with(".pt.trace")) {
    name.resize(name.size() - std::string_view(".pt.trace").size());
    if (const auto dot = name.rfind('.'); dot != std::string::npos && parse_integer(name.substr(dot + 1))) {
      recording.span = name.substr(dot + 1);
      name.resize(dot);
    }
  }
  recording.worker = recording.format == TraceFormat::kPaddle ? name.substr(0, name.rfind("_time_")) : name;
}

std::string describe(const ImportNote& note) {
  return str_cat(note.text, " (", format_count(note.count),
                 note.first_place.empty() ? "" : "; first: ", note.first_place, ")");
}

Recording read_rank(const std::string& path, const DraftReader& read) {
  Recording recording;
  try {
    recording = assemble(read(path));
  } catch (const InputError& error) {
    if (!error.problem().where.empty()) throw;
    throw InputError({path, error.problem().what, error.problem().fix});
  } catch (const std::bad_alloc&) {
    throw InputError({path, "has more events than fit in this process's memory", "record fewer steps"});
  }
  if (recording.events.empty() && recording.memory.empty()) {
    std::string what = "holds no event with a duration";
    for (const ImportNote& note : recording.notes) what += "; " + describe(note);
    throw InputError({path, what, "check that the profiler was running, and had finished writing"});
  }
  for (ImportNote& note : recording.notes)
    if (note.is_loss)
      note.first_place = clean_utf8(file_name(path)) + (note.first_place.empty() ? "" : ", ") + note.first_place;
  profile::attribute_work(recording);
  name_worker(path, recording);
  return recording;
}

// "rank0.json.gz" and "rank12.json" have the same.
std::string name_without_numbers(const std::string& path) {
  std::string name = file_extension(path) == ".gz" ? file_stem(path) : file_name(path);
  std::erase_if(name, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return name;
}

ImportNote lost_rank(const std::string& path, const std::string& why) {
  const std::string name = clean_utf8(file_name(path));
  return {std::string(kLostRankNote), str_cat("a rank is lost: ", name, " ", why), 1, name, true};
}

// Ranks run one program, so one with no kernels, beside others that have some, was not recorded whole.
void note_ranks_without_kernels(std::vector<Recording>& recordings) {
  const auto has_kernels = [](const Recording& recording) {
    return std::ranges::count(recording.events, EventKind::kKernel, &Event::kind) > 0;
  };
  if (recordings.size() < 2 || std::ranges::none_of(recordings, has_kernels)) return;
  for (Recording& recording : recordings) {
    const bool is_counted = std::ranges::any_of(recording.notes, &ImportNote::is_loss);
    if (!is_counted && !has_kernels(recording))
      recording.notes.push_back({"no_kernels", "a rank has no kernels, though others do", 1, recording.worker, true});
  }
}

void add_warnings(const std::vector<Recording>& recordings, bool of_losses, std::vector<std::string>& warnings) {
  for (const Recording& recording : recordings)
    for (const ImportNote& note : recording.notes)
      if (note.is_loss == of_losses)
        warnings.push_back((recordings.size() > 1 ? recording.worker + ": " : "") + describe(note));
}

std::string hardware_of(const Recording& recording) {
  for (const Track& track : recording.tracks) {
    const auto device = std::ranges::find(recording.devices, track.device, &DeviceProperties::id);
    if (device != recording.devices.end()) return device->name;
  }
  return "";
}

}  // namespace

std::string why_lost(const std::string& path, const std::vector<std::string>& ranks) {
  constexpr std::size_t kLargestChecked = std::size_t{16} << 20;
  const std::string name = name_without_numbers(path);
  const bool is_named_as_rank =
      std::ranges::any_of(ranks, [&](const std::string& rank) { return name_without_numbers(rank) == name; });
  if (!is_named_as_rank && !name.ends_with(".json")) return "";
  try {
    ByteStream stream(path);
    const std::string_view start = stream.peek(kLargestChecked);
    if (trim(start).empty()) return "is empty";
    if (is_named_as_rank) return "is not a trace";
    // Settings are often JSON with comments or NaN, so only a file that stops short, or is no JSON at all, counts.
    const std::string text = normalise_text(start);
    const bool is_whole = trim(text).ends_with('}') || trim(text).ends_with(']') || start.size() >= kLargestChecked;
    return is_whole ? "" : "is cut short or damaged";
  } catch (const InputError& error) {
    return error.problem().what;
  }
}

Report read_ranks(const SourceFiles& files, const DraftReader& read) {
  auto timeline = std::make_shared<Timeline>();
  std::vector<Recording>& recordings = timeline->recordings;
  std::vector<ImportNote> lost_ranks;
  std::optional<Problem> first_problem;
  for (const std::string& path : files.paths) {
    try {
      recordings.push_back(read_rank(path, read));
    } catch (const InputError& error) {
      if (!first_problem) first_problem = error.problem();
      lost_ranks.push_back(lost_rank(path, error.problem().what));
    }
  }
  if (recordings.empty()) throw InputError(first_problem.value_or(Problem{files.name, "holds no trace"}));
  for (const std::string& path : files.unclaimed)
    if (const std::string why = why_lost(path, files.paths); !why.empty()) lost_ranks.push_back(lost_rank(path, why));
  std::ranges::stable_sort(recordings, {}, &Recording::rank);

  ReportData data;
  data.device = {.name = str_cat(kTraceFormatNames[static_cast<std::size_t>(recordings.front().format)], " trace"),
                 .figures = Figures::kMeasured,
                 .hardware = hardware_of(recordings.front())};
  note_ranks_without_kernels(recordings);
  for (const ImportNote& note : lost_ranks) data.warnings.push_back(note.text);
  add_warnings(recordings, true, data.warnings);
  add_warnings(recordings, false, data.warnings);
  recordings.front().notes.insert(recordings.front().notes.end(), lost_ranks.begin(), lost_ranks.end());
  data.timeline = std::move(timeline);
  return Report(std::move(data), files.name);
}

}  // namespace tilecheck::trace
