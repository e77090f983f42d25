// The traces of PyTorch's profiler, Kineto.
#include <algorithm>

#include "core/text.h"
#include "import/trace/dialect.h"
#include "import/trace/tokens.h"
#include "report/codec.h"

namespace tilecheck::trace {
namespace {

constexpr auto kKinetoCategories = std::to_array<Category>({
    {"cpu_op", EventKind::kOperator},
    {"operator", EventKind::kOperator},
    {"user_annotation", EventKind::kRange},
    {"python_function", EventKind::kPythonFunction},
    {"runtime", EventKind::kLaunch},
    {"cuda_runtime", EventKind::kLaunch},
    {"cuda_driver", EventKind::kLaunch},
    {"xpu_runtime", EventKind::kLaunch},
    {"xpu_driver", EventKind::kLaunch},
    {"mtia_runtime", EventKind::kLaunch},
    {"privateuse1_runtime", EventKind::kLaunch},
    {"privateuse1_driver", EventKind::kLaunch},
    {"kernel", EventKind::kKernel},
    {"memcpy", EventKind::kCopy},
    {"gpu_memcpy", EventKind::kCopy},
    {"memset", EventKind::kFill},
    {"gpu_memset", EventKind::kFill},
    {"gpu_user_annotation", EventKind::kDeviceOther},
    {"cuda_sync", EventKind::kDeviceOther},
    {"cuda_profiler_range", EventKind::kDeviceOther},
    {"mtia_ccp_events", EventKind::kDeviceOther},
});

bool starts_like_pytorch(const FileStart& file) {
  const auto has = [&](std::string_view word) { return file.has_json_string(word); };
  if (!starts_like_trace_events(file) || starts_like_paddle(file) || has("Session")) return false;
  return has("distributedInfo") || has("deviceProperties") || has("cpu_op") || has("user_annotation") ||
         has("cuda_runtime");
}

Evidence pytorch_evidence(const Draft& draft, const Literal& entries) {
  // Other programs have a "schemaVersion" too, so it counts only beside a category of Kineto's.
  const auto is_known = [](const std::string& category) {
    return std::ranges::count(kKinetoCategories, to_lower(category), &Category::name) > 0 || category == "Trace";
  };
  const bool has_version = entries["schemaVersion"].whole() == 1;
  if (entries.has("distributedInfo") || (has_version && entries.has("deviceProperties")) ||
      (has_version && (std::ranges::any_of(draft.categories, is_known) || !draft.memory.empty())))
    return Evidence::kSharedHeader;
  // "Runtime" alone proves nothing: other programs use that word too.
  const bool has_own =
      has_category(draft, {"cpu_op", "Operator", "user_annotation", "python_function", "cuda_runtime", "cuda_driver",
                           "kernel", "Kernel", "Memcpy", "Memset", "gpu_memcpy", "gpu_memset"});
  return has_own ? Evidence::kSharedCategories : Evidence::kNone;
}

bool is_step_name(std::string_view name) {
  const auto mark = name.find('#');
  const std::string_view head = name.substr(0, mark);
  return (head == "ProfilerStep" || head == "ProfileStep") && mark != std::string_view::npos &&
         parse_whole(name.substr(mark + 1));
}

// Kineto copies its own log into the trace.
void note_dropped_records(Draft& draft, const Literal& entries) {
  for (const std::string_view level : {"WARNING", "ERROR"})
    for (const Literal& line : entries[level].items)
      if (line.text.find("Exceeded max GPU buffer count") != std::string::npos)
        draft.notes.add(Flaw::kProfilerDropped, quote(line.text));
}

void apply_pytorch(Draft& draft, const Literal& entries) {
  note_dropped_records(draft, entries);
  apply_categories(draft, kKinetoCategories, EventKind::kHostOther);
  std::vector<bool> names_step;
  for (const std::string& name : draft.recording.strings) names_step.push_back(is_step_name(name));
  const auto whole_recording = std::ranges::find(draft.categories, "Trace") - draft.categories.begin();
  for (DraftEvent& slice : draft.events) {
    if (names_step[slice.event.name] && !is_on_device(slice.event.kind)) slice.event.kind = EventKind::kStep;
    if (slice.category == whole_recording) slice.is_dropped = true;
  }
}

const DialectRegistration kPyTorch({.name = "pytorch",
                                    .summary = "a trace of PyTorch's profiler",
                                    .recognises = starts_like_pytorch,
                                    .refines = "chrome"},
                                   {TraceFormat::kKineto, pytorch_evidence, apply_pytorch});

// These two lie beside PyTorch's traces, and are mistaken for them.
constexpr const char* kGiveChromeTrace = "give the file that export_chrome_trace() wrote";

bool starts_like_execution_trace(const FileStart& file) {
  return file.has_json_string("schema") && file.has_json_string("nodes") && !starts_like_trace_events(file) &&
         !file.has_json_string(kReportFormat);
}

bool starts_like_memory_timeline(const FileStart& file) {
  return file.text.starts_with('[') && trim(file.text.substr(1)).starts_with('[') &&
         file.text.find_first_not_of("[], \t\n-.0123456789") == std::string_view::npos;
}

const ImporterRegistration kExecutionTrace({.name = "pytorch-execution-trace",
                                            .recognises = starts_like_execution_trace,
                                            .refusal = {.what = "is a PyTorch execution trace, which has no times",
                                                        .fix = kGiveChromeTrace}});
const ImporterRegistration kMemoryTimeline(
    {.name = "pytorch-memory-timeline",
     .recognises = starts_like_memory_timeline,
     .refusal = {.what = "is a list of numbers, such as a PyTorch memory timeline, not a list of events",
                 .fix = kGiveChromeTrace}});

}  // namespace
}  // namespace tilecheck::trace
