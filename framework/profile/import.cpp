#include "profile/import.h"

#include <algorithm>
#include <filesystem>

#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "profile/import/assemble.h"
#include "profile/import/collector.h"
#include "profile/import/dialects.h"
#include "profile/import/pyprof.h"
#include "profile/json/trace_reader.h"
#include "profile/work/attribution.h"

namespace tilecheck::profile {
namespace {

Draft read_trace_json(const std::string& path) {
  Draft draft;
  Collector collector(draft);
  const Literal entries = read_trace_events(path, [&](const EventText& event) { collector.add(event); }, draft.notes);
  collector.finish();
  apply_dialect(draft, entries);
  return draft;
}

// Paddle writes WORKER_time_STAMP.paddle_trace.json, and PyTorch WORKER.STAMP.pt.trace.json.
void name_worker(const std::string& path, Recording& recording) {
  std::string name = clean_utf8(file_name(path));
  for (const std::string_view suffix : {".gz", ".json", ".paddle_trace"}) {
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

Recording import_file(const std::string& path) {
  Recording recording;
  try {
    recording = assemble(starts_like_pyprof(path) ? read_pyprof(path) : read_trace_json(path));
  } catch (const InputError& error) {
    if (!error.problem().where.empty()) throw;
    throw InputError({path, error.problem().what, error.problem().fix});
  }
  if (recording.events.empty() && recording.memory.empty()) {
    std::string what = "holds no event with a duration";
    for (const ImportNote& note : recording.notes) what += "; " + describe(note);
    throw InputError({path, what, "check that the profiler was running, and had finished writing"});
  }
  attribute_work(recording);
  name_worker(path, recording);
  return recording;
}

std::vector<std::string> traces_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.') && is_trace(entry.path())) paths.push_back(entry.path());
  }
  if (error) throw InputError({folder, "cannot be listed: " + error.message()});
  if (paths.empty())
    throw InputError(
        {folder, "is a folder with no trace in it", "name a file, or a folder with a trace for each rank"});
  std::ranges::sort(paths);
  return paths;
}

std::string hardware_of(const Recording& recording) {
  for (const Track& track : recording.tracks) {
    const auto device = std::ranges::find(recording.devices, track.device, &DeviceProperties::id);
    if (device != recording.devices.end()) return device->name;
  }
  return "";
}

}  // namespace

bool is_trace(const std::string& path) {
  std::error_code error;  // A pipe can be read only once, so it is not looked into.
  return std::filesystem::is_regular_file(path, error) && (starts_like_trace_json(path) || starts_like_pyprof(path));
}

Report import_trace(const std::string& path) {
  auto timeline = std::make_shared<Timeline>();
  std::vector<Recording>& recordings = timeline->recordings;
  for (const std::string& file : is_folder(path) ? traces_in(path) : std::vector{path})
    recordings.push_back(import_file(file));
  std::ranges::stable_sort(recordings, {}, &Recording::rank);

  ReportData data;
  data.device = {.name = str_cat(kTraceFormatNames[static_cast<std::size_t>(recordings.front().format)], " trace"),
                 .figures = Figures::kMeasured,
                 .hardware = hardware_of(recordings.front())};
  for (const Recording& recording : recordings) {
    for (const ImportNote& note : recording.notes) {
      data.warnings.push_back((recordings.size() > 1 ? recording.worker + ": " : "") + describe(note));
    }
  }
  data.timeline = std::move(timeline);
  return Report(std::move(data), path);
}

}  // namespace tilecheck::profile
