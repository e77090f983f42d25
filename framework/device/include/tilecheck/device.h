// What compiles and runs models. Implement these two classes and call register_device() to test your own compiler in
// process, or write a driver, which is any program that speaks a few lines of JSON.
#pragma once

#include <tilecheck/model.h>
#include <tilecheck/options.h>
#include <tilecheck/report.h>

#pragma GCC visibility push(default)
namespace tilecheck {

/// Bits of DeviceInfo::capabilities.
enum Capability : unsigned {
  kTileModel = 1U << 0U,     ///< Reports have memory per tile.
  kCycles = 1U << 1U,        ///< Reports have cycles.
  kMeasuredTime = 1U << 2U,  ///< Runs are timed.
  kExecution = 1U << 3U,     ///< It runs models, and does not only compile them.
  kHardware = 1U << 4U,      ///< It runs them on a real accelerator.
  kOwnPasses = 1U << 5U,     ///< It compiles with tilecheck's passes, options and plug-ins.
};

struct DeviceInfo {
  std::string name{};
  unsigned capabilities = 0;
  int ipus = 1;                        ///< The most that a model can use.
  std::vector<std::string> options{};  ///< Globs of the option keys that it takes, if it lacks kOwnPasses.

  bool has(unsigned wanted) const { return (capabilities & wanted) == wanted; }
  bool honours(const std::string& option_key) const;
};

struct TensorInfo {
  std::string name{};
  TensorType type{};
};

struct RunRequest {
  int warmup = 0;
  int repeat = 1;
};

struct RunResult {
  Tensors outputs{};
  RunRecord record{};  ///< Of the timed inferences. The session names it.
};

/// A compiled model.
class Executable {
 public:
  virtual ~Executable() = default;
  /// Without runs. A model that does not fit is not an error here: the report says so.
  virtual Report report() const = 0;
  virtual std::vector<TensorInfo> inputs() const = 0;
  /// One batch. The session has checked the inputs against inputs(). Outputs must include the anchors.
  virtual RunResult run(const Tensors& inputs, const RunRequest& request) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual DeviceInfo info() const = 0;
  /// Throws CompileError or another InputError if it refuses the model, and DeviceError if the device fails.
  virtual std::unique_ptr<Executable> compile(const Model& model, const Options& options) = 0;
  /// For compileEngine=false: as much checking as is cheap, with the same errors.
  virtual void check(const Model& /*model*/, const Options& /*options*/) {}
};

/// Makes a device from what follows "NAME:" in its name, or "" if nothing does. It may throw DeviceUnavailableError.
using DeviceFactory = std::function<std::shared_ptr<Device>(const std::string& argument)>;

/// Makes `name` known to open_device() and to --device.
void register_device(const std::string& name, const std::string& summary, DeviceFactory factory);

/// A device of the caller's own: a driver's process lasts as long as it does. `name` is "ipu-model", "cpu", "none",
/// a real compiler such as "xla", "driver:COMMAND" or a registered one. `board` is for a driver, and by default the one
/// that TILECHECK_BOARD names. Throws InputError for an unknown name, and DeviceUnavailableError if it cannot be used
/// here.
std::shared_ptr<Device> start_device(const std::string& name, const std::optional<std::string>& board = std::nullopt);

/// As start_device(), except that callers who name the same driver share one process until the program ends.
std::shared_ptr<Device> open_device(const std::string& name);

/// For a driver that runs in your own process: the report in its reply to the request "report". It may have runs.
Report report_from_driver(std::string_view reply);

/// Throws InputError, naming the nearest, unless the part before any ':' is a device's name. It starts nothing.
void require_device(const std::string& name);

}  // namespace tilecheck
#pragma GCC visibility pop
