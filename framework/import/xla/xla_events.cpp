#include "import/xla/xla_events.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "import/text/scan.h"
#include "import/trace/dialect.h"

namespace tilecheck::trace {
namespace {

// A device's other lines repeat the time of its work, by module, by step or by name scope.
enum class XlaLine : std::uint8_t { kHost, kGpuStream, kTpuOps, kDerived };

XlaLine classify_line(Draft& draft, DraftThread& thread) {
  const std::string_view device = after(draft.process_names[thread.pid], "/device:").value_or("");
  if (device.empty()) return XlaLine::kHost;
  const bool is_tpu = device.starts_with("TPU");
  if (is_tpu) draft.device_kind = "TPU";
  thread.device = parse_integer(until(after(device, ":").value_or(""), " ")).value_or(0);
  if (!thread.name.empty()) thread.tid = thread.name;
  if (is_tpu) return thread.name == "XLA Ops" ? XlaLine::kTpuOps : XlaLine::kDerived;
  return thread.name.starts_with("Stream #") ? XlaLine::kGpuStream : XlaLine::kDerived;
}

EventKind kind_on_device(const DraftEvent& slice, XlaLine line) {
  if (line == XlaLine::kTpuOps) return EventKind::kKernel;
  if (line == XlaLine::kDerived) return EventKind::kDeviceOther;
  if (slice.xla.kernel) return EventKind::kKernel;
  if (slice.xla.copy) return EventKind::kCopy;
  return slice.xla.fill ? EventKind::kFill : EventKind::kDeviceOther;
}

// The user's annotations look like the runtime's own, so all are ranges.
EventKind kind_on_host(const DraftEvent& slice, std::string_view name) {
  if (slice.xla.step) return EventKind::kStep;
  if (slice.correlation != kNoId) return EventKind::kLaunch;
  if (slice.xla.hlo_op) return EventKind::kOperator;
  return name.starts_with('$') ? EventKind::kPythonFunction : EventKind::kRange;
}

bool starts_like_jax_trace(const FileStart& file) {
  return starts_like_trace_events(file) && file.has_json_string("highres-ticks") &&
         (contains(file.text, "/host:CPU") || contains(file.text, "/device:"));
}

Evidence jax_evidence(const Draft& draft, const Literal& entries) {
  const bool has_host = std::ranges::any_of(draft.process_names,
                                            [](const auto& process) { return contains(process.second, "/host:CPU"); });
  const bool has_ops = std::ranges::any_of(draft.events, [](const DraftEvent& slice) { return slice.xla.hlo_op; });
  const bool has_device = std::ranges::any_of(draft.process_names,
                                              [](const auto& process) { return contains(process.second, "/device:"); });
  return has_ops || ((has_host || has_device) && entries["metadata"].has("highres-ticks")) ? Evidence::kOwnEvents
                                                                                           : Evidence::kNone;
}

void apply_jax(Draft& draft, const Literal& /*entries*/) {
  constexpr std::size_t kWritersLimit = 1'000'000, kMargin = 1000;
  if (draft.events.size() > kWritersLimit - kMargin && draft.events.size() < kWritersLimit + kMargin)
    draft.notes.add(Flaw::kEventLimit);
  apply_xla_meanings(draft);
}

const DialectRegistration kJaxTrace({.name = "jax",
                                     .summary = "a trace.json.gz of JAX's or TensorFlow's profiler",
                                     .recognises = starts_like_jax_trace,
                                     .refines = "chrome"},
                                    {TraceFormat::kXla, jax_evidence, apply_jax});

}  // namespace

void apply_xla_meanings(Draft& draft) {
  std::vector<XlaLine> lines;
  for (DraftThread& thread : draft.threads) lines.push_back(classify_line(draft, thread));
  std::vector<std::string>& strings = draft.recording.strings;
  // It grows, as a launch gets an operator round it.
  for (std::size_t i = 0, count = draft.events.size(); i < count; ++i) {
    DraftEvent& slice = draft.events[i];
    Event& event = slice.event;
    const XlaLine line = lines[event.track];
    const Index label = std::exchange(event.label, kNoIndex);
    event.kind = line == XlaLine::kHost ? kind_on_host(slice, strings[event.name]) : kind_on_device(slice, line);
    if (event.kind == EventKind::kStep) event.name = append(strings, str_cat(strings[event.name], "#", strings[label]));
    if (event.kind == EventKind::kLaunch && slice.xla.hlo_op)
      draft.events.push_back(
          {.event = {.start = event.start, .duration = event.duration, .name = label, .track = event.track}});
  }
}

}  // namespace tilecheck::trace
