// Small traces written as text.
#pragma once

#include <tilecheck/open.h>
#include "core/files.h"
#include "core/text.h"
#include "report/timeline/timeline.h"
#include "support/support.h"

namespace tilecheck::suite {

inline Report import_text(std::string_view text) {
  const TemporaryFolder folder;
  write_file(folder / "t.json", text);
  return open(folder / "t.json");
}

inline const Recording& recording_of(const Report& report) { return report.data().timeline->recordings.front(); }

inline const Event& event_named(const Report& report, std::string_view name) {
  for (const Event& event : recording_of(report).events)
    if (recording_of(report).name_of(event) == name) return event;
  throw InternalError(str_cat("no event is called ", name));
}

// As "id:count", in the order in which flaws are declared.
inline std::vector<std::string> notes_of(const Report& report) {
  std::vector<std::string> notes;
  for (const ImportNote& note : recording_of(report).notes) notes.push_back(str_cat(note.id, ':', note.count));
  return notes;
}

inline std::string slice(std::string_view category, std::string_view name, double ts, double duration,
                         std::string_view args = "", int tid = 1) {
  return str_cat(R"({"ph":"X","cat":")", category, R"(","name":")", name, R"(","pid":1,"tid":)", tid, R"(,"ts":)", ts,
                 R"(,"dur":)", duration, R"(,"args":{)", args, "}}");
}

// A launch at `launched`, and its kernel.
inline std::string kernel(std::string_view name, int launched, double ts, double duration, int stream = 7,
                          int tid = 1) {
  const std::string link = str_cat(R"("correlation":)", launched);
  return slice("cuda_runtime", "cudaLaunchKernel", launched, 1, link, tid) + "," +
         slice("kernel", name, ts, duration, link, stream);
}

inline std::string kineto(const std::vector<std::string>& events, int rank = 0) {
  return str_cat(R"({"schemaVersion":1,"distributedInfo":{"rank":)", rank, R"(},"traceEvents":[)", join(events, ",\n"),
                 "]}");
}

// Steps of 100 us, numbered from 5. In each: 10 us of loading; a product of 2 * 4 * 8 * 16 FLOPs whose kernel takes
// `gemm` us from 30; a backward function on another thread, whose collective runs from 45 to 65; an optimizer.
inline std::string training_trace(int steps, int gemm = 20, int rank = 0) {
  std::vector<std::string> events;
  for (int step = 0, at = 0; step < steps; ++step, at += 100) {
    events.insert(
        events.end(),
        {slice("user_annotation", str_cat("ProfilerStep#", step + 5), at, 100),
         slice("user_annotation", "enumerate(DataLoader)#next", at, 10),
         slice("user_annotation", "encoder", at + 10, 20),
         slice("cpu_op", "aten::matmul", at + 10, 20,
               R"x("Input Dims":[[4,8],[8,16]],"Input type":["float","float"],"Call stack":"f.py(2);main.py(9)")x"),
         slice("cpu_op", "aten::mm", at + 12, 15, R"("Input Dims":[[4,8],[8,16]],"Input type":["float","float"])"),
         kernel("void volta_sgemm<1>(float*)", at + 15, at + 30, gemm),
         slice("user_annotation", "backward", at + 35, 40),
         slice("cpu_op", "autograd::engine::evaluate_function: MmBackward0", at + 40, 30, "", 2),
         kernel("ncclDevKernel_AllReduce", at + 41, at + 45, 20, 9, 2),
         slice("user_annotation", "Optimizer.step#SGD.step", at + 80, 15)});
  }
  return kineto(events, rank);
}

}  // namespace tilecheck::suite
