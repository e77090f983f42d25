// What ran when: the timeline section of a report, whichever profiler recorded it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

using Nanoseconds = std::int64_t;

// A position in one of a recording's tables. Plain integers keep an event small.
using Index = std::uint32_t;
inline constexpr Index kNoIndex = std::numeric_limits<Index>::max();

// No time is further than this from zero (146 years), so that a difference of two cannot overflow.
inline constexpr Nanoseconds kLatestTime = (Nanoseconds{1} << 62) - 1;

enum class TraceFormat : std::uint8_t {
  kChrome,
  kKineto,
  kOnnxRuntime,
  kPaddle,
  kPyProf,
  kDerived,
  kNsight,
  kNvprof,
  kXla
};
inline constexpr std::array<std::string_view, 9> kTraceFormatNames = {
    "chrome", "kineto", "onnxruntime", "paddle", "pyprof", "derived", "nsys", "nvprof", "xla"};

// These record every process that uses a GPU, and nothing but what they do with it.
constexpr bool is_cuda_profile(TraceFormat format) {
  return format == TraceFormat::kNsight || format == TraceFormat::kNvprof;
}

enum class EventKind : std::uint8_t {
  kOperator,
  kOperatorPart,    // A phase inside an operator, such as Paddle's infer_shape.
  kStep,            // One iteration or inference.
  kStage,           // A stage of a step that the profiler marked itself.
  kRange,           // A range that the user annotated.
  kPythonFunction,  // A frame of the Python stack.
  kPythonOp,        // The Python side of an operator call.
  kCommunication,   // The host side of a collective.
  kHostOther,
  kLaunch,  // A call to the device's runtime or driver.
  kKernel,
  kCopy,
  kFill,
  kDeviceOther,  // Shown on a device's track, but not work: waits, and copies of host ranges.
};
inline constexpr std::array<std::string_view, 14> kEventKindNames = {
    "operator",   "operator_part", "step",   "stage", "range", "python_function", "python_op", "communication",
    "host_other", "launch",        "kernel", "copy",  "fill",  "device_other"};

constexpr bool is_on_device(EventKind kind) { return kind >= EventKind::kKernel; }
constexpr bool is_device_work(EventKind kind) { return is_on_device(kind) && kind != EventKind::kDeviceOther; }

enum class Stage : std::uint8_t { kDataLoader, kForward, kBackward, kOptimization, kOther };
inline constexpr std::array<std::string_view, 5> kStageNames = {"Dataloader", "Forward", "Backward", "Optimization",
                                                                "Other"};

// A thread of the host or a stream of a device.
struct Track {
  std::string process;
  std::string name;
  std::string pid;  // Of a host thread.
  std::optional<std::int64_t> device;
};

struct Event {
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  Index name = 0;  // In `strings`.
  Index track = 0;
  Index parent = kNoIndex;    // The event around it; for device work, its launch. Always earlier.
  Index detail = kNoIndex;    // In `signatures` on the host, in `launch_shapes` on a device.
  Index label = kNoIndex;     // In `strings`: the graph node or the collective that this call runs.
  Index stack = kNoIndex;     // In `strings`: frames, innermost first, with `;` between them.
  Index work = kNoIndex;      // In `works`.
  Index step = kNoIndex;      // In `steps`.
  Index sequence = kNoIndex;  // Autograd's number for a call; on a kernel, PyProf's alternative to it.
  EventKind kind = EventKind::kOperator;
  Stage stage = Stage::kOther;

  [[nodiscard]] Nanoseconds end() const { return start + duration; }
};

// One argument of an operator call, as the profiler recorded it.
struct Argument {
  std::string name;
  std::string type;
  std::vector<std::vector<std::int64_t>> shapes;  // One for a tensor, several for a list of them.
  std::string value;                              // Of a scalar or a list of scalars.
  bool is_output = false;
};
using Signature = std::vector<Argument>;

struct LaunchShape {
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  std::int64_t registers_per_thread = 0;
  std::int64_t shared_memory = 0;
  double blocks_per_sm = 0;
  double occupancy_percent = 0;

  friend auto operator<=>(const LaunchShape&, const LaunchShape&) = default;
};

// The work of one call, that of the operators nested in it included.
struct CallWork {
  std::int64_t flops = 0;
  std::int64_t bytes = 0;  // The sizes of its tensors; 0 if their types were not recorded.
  bool is_known = true;    // False for a matrix product whose shapes or strides were not recorded.
  bool is_matrix = false;  // Counted from a matrix product's shapes; other FLOPs are estimates.
};

struct MemoryEvent {
  Nanoseconds time = 0;
  Index device = 0;        // In `strings`.
  Index owner = kNoIndex;  // The innermost host event around it.
  std::int64_t address = 0;
  std::int64_t bytes = 0;  // Negative for a free.
  std::int64_t allocated = 0;
  std::int64_t reserved = 0;
  std::int64_t peak_allocated = 0;
  std::int64_t peak_reserved = 0;
  bool is_reservation = false;  // The allocator's pool changed, not a tensor.
};

struct DeviceProperties {
  std::int64_t id = 0;
  std::string name;
  std::int64_t memory = 0;
  std::string compute_capability;
};

struct Step {
  std::int64_t number = 0;
  Index event = 0;
};

struct StageSpan {
  Stage stage = Stage::kOther;
  Index step = kNoIndex;
  Nanoseconds start = 0;
  Nanoseconds end = 0;
};

// Something that the importer skipped or repaired.
struct ImportNote {
  std::string id;
  std::string text;
  std::int64_t count = 0;
  std::string first_place;
  bool is_loss = false;  // Figures may be too low because of it.
};

// The id of a note on a file that could not be read at all. The first recording holds such notes.
inline constexpr std::string_view kLostRankNote = "lost_rank";

// What one process recorded. Events are sorted by track, then start, then longer first.
struct Recording {
  TraceFormat format = TraceFormat::kChrome;
  std::string worker;
  std::string span = "0";  // Tells apart several recordings of one worker.
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> world_size;
  std::optional<double> process_cpu_use;
  std::optional<double> system_cpu_use;
  Nanoseconds origin = 0;  // Time zero on the profiler's clock, which aligns ranks.

  std::vector<std::string> strings;
  std::vector<Track> tracks;
  std::vector<Event> events;
  std::vector<Signature> signatures;
  std::vector<LaunchShape> launch_shapes;
  std::vector<CallWork> works;
  std::vector<MemoryEvent> memory;  // In time order.
  std::vector<DeviceProperties> devices;
  std::vector<ImportNote> notes;

  // Filled by index_steps(), and never stored.
  std::vector<Step> steps;        // In time order.
  std::vector<StageSpan> stages;  // In time order.
  Index device_start = 0;         // No event before this one is on a device, so a search for kernels begins here.

  [[nodiscard]] const std::string& name_of(const Event& event) const { return strings[event.name]; }
  [[nodiscard]] std::span<const Event> from_device_start() const { return std::span(events).subspan(device_start); }
};

class Timeline {
 public:
  std::vector<Recording> recordings;
};

}  // namespace tilecheck
