#include "profile/export_trace.h"

#include <algorithm>
#include <map>

#include "core/text.h"
#include "profile/analysis/operators.h"

namespace tilecheck::profile {
namespace {

// In the order of EventKind.
constexpr std::array<std::string_view, kEventKindNames.size()> kCategories = {
    "cpu_op",          "operator_part", "user_annotation", "user_annotation",    "user_annotation",
    "python_function", "python_op",     "communication",   "host_other",         "cuda_runtime",
    "kernel",          "gpu_memcpy",    "gpu_memset",      "gpu_user_annotation"};

// Exact to the nanosecond for 104 days.
double microseconds(Nanoseconds time) { return static_cast<double>(time) / 1000; }

class TraceExport {
 public:
  TraceExport(const Recording& recording, Nanoseconds offset, std::int64_t& last_id, TreeWriter& out)
      : recording_(recording), offset_(offset), last_id_(last_id), out_(out) {}

  void write(const std::string& prefix) {
    write_names(prefix);
    for (Index i = 0; i < recording_.events.size(); ++i) write_slice(i);
    for (const MemoryEvent& event : recording_.memory) write_memory(event);
    last_id_ += static_cast<std::int64_t>(recording_.events.size());
  }

 private:
  TreeWriter& begin(std::string_view phase, std::string_view name, Index track) {
    return out_.begin_object()
        .field("ph", phase)
        .field("name", name)
        .field("pid", pids_[track])
        .field("tid", track + 1);
  }

  void write_names(const std::string& prefix) {
    std::map<std::string, std::int64_t> by_process;
    for (Index i = 0; i < recording_.tracks.size(); ++i) {
      const Track& track = recording_.tracks[i];
      const auto [process, is_new] = by_process.try_emplace(track.process + track.pid, ++last_id_);
      pids_.push_back(process->second);
      if (is_new)
        begin("M", "process_name", i).key("args").begin_object().field("name", prefix + track.process).end().end();
      begin("M", "thread_name", i).key("args").begin_object().field("name", track.name).end().end();
    }
    if (pids_.empty()) pids_.push_back(++last_id_);
  }

  void write_slice(Index index) {
    const Event& event = recording_.events[index];
    const std::string name = event.kind == EventKind::kStep
                                 ? str_cat("ProfilerStep#", recording_.steps[event.step].number)
                                 : recording_.name_of(event);
    begin("X", name, event.track).field("cat", kCategories[static_cast<std::size_t>(event.kind)]);
    out_.field("ts", microseconds(offset_ + event.start)).field("dur", microseconds(event.duration));
    out_.key("args").begin_object();
    if (name != recording_.name_of(event)) out_.field("run", recording_.name_of(event));
    if (event.label != kNoIndex) out_.field("label", recording_.strings[event.label]);
    if (event.stack != kNoIndex) out_.field("Call stack", recording_.strings[event.stack]);
    if (event.kind == EventKind::kLaunch) out_.field("correlation", last_id_ + index);
    if (is_on_device(event.kind)) out_.field("device", recording_.tracks[event.track].device.value_or(0));
    if (is_on_device(event.kind) && event.parent != kNoIndex) out_.field("correlation", last_id_ + event.parent);
    if (event.detail != kNoIndex && event.kind == EventKind::kKernel) {
      const LaunchShape& shape = recording_.launch_shapes[event.detail];
      out_.key("grid").list(shape.grid).key("block").list(shape.block);
      out_.field("registers per thread", shape.registers_per_thread).field("shared memory", shape.shared_memory);
      out_.field("blocks per SM", shape.blocks_per_sm).field("est. achieved occupancy %", shape.occupancy_percent);
    } else if (event.detail != kNoIndex) {
      out_.key("shapes").list(describe_shapes(recording_.signatures[event.detail]));
    }
    if (event.work != kNoIndex && recording_.works[event.work].is_known) {
      out_.field("flops", recording_.works[event.work].flops).field("bytes", recording_.works[event.work].bytes);
    }
    out_.end().end();
    if (is_on_device(event.kind) && event.parent != kNoIndex) {
      write_arrow_end("s", recording_.events[event.parent], index);
      write_arrow_end("f", event, index);
    }
  }

  void write_arrow_end(std::string_view phase, const Event& event, Index arrow) {
    begin(phase, "launch", event.track).field("cat", "ac2g").field("id", last_id_ + arrow).field("bp", "e");
    out_.field("ts", microseconds(offset_ + event.start)).end();
  }

  void write_memory(const MemoryEvent& event) {
    begin("C", "memory " + recording_.strings[event.device], 0).field("ts", microseconds(offset_ + event.time));
    out_.key("args").begin_object().field("allocated", event.allocated).field("reserved", event.reserved).end().end();
  }

  const Recording& recording_;
  Nanoseconds offset_;
  std::int64_t& last_id_;  // Numbers processes, launches and arrows across the file.
  TreeWriter& out_;
  std::vector<std::int64_t> pids_;
};

}  // namespace

void write_chrome_trace(std::span<const Recording> recordings, TreeWriter& out) {
  // Recordings further apart than this were not made together, and are laid over each other.
  constexpr Nanoseconds kAnHour = 3'600'000'000'000;
  Nanoseconds first = kLatestTime;
  for (const Recording& recording : recordings) first = std::min(first, recording.origin);
  out.begin_object().field("displayTimeUnit", "ns").key("traceEvents").begin_array();
  std::int64_t last_id = 0;
  for (const Recording& recording : recordings) {
    const Nanoseconds offset = recording.origin - first;
    TraceExport(recording, offset < kAnHour ? offset : 0, last_id, out)
        .write(recordings.size() > 1 ? recording.worker + ": " : "");
  }
  out.end().end();
}

}  // namespace tilecheck::profile
