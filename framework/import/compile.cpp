#include "import/compile.h"

#include <algorithm>
#include <mutex>

#include "device/registry.h"
#include "import/input_folder.h"

namespace tilecheck {
namespace {

constexpr int kRunsToTime = 30;

// Our own devices say so if they time runs. Any other that runs models may give times, measured or not.
bool times_come_from_runs(const DeviceInfo& device) {
  return device.has(kExecution) && (device.has(kMeasuredTime) || !device.has(kOwnPasses));
}

// The inputs that the user gave. A folder that gives none was surely meant to.
Tensors given_inputs(const InputFiles& files, const Session& session, Tensors inputs) {
  for (const std::string& random : complete_inputs(files, session, inputs)) inputs.erase(random);
  if (inputs.empty() && !files.folder.empty() && !session.inputs().empty())
    fail_folder_without_inputs(files.folder, session.inputs().front().name);
  return inputs;
}

// One cold inference is no measure of time or memory.
Report with_only_outputs_of_run(const Report& report) {
  ReportData data = report.data();
  RunRecord& run = data.execution->runs.back();
  run = {.outputs = run.outputs, .reference = run.reference};
  return Report(std::move(data));
}

}  // namespace

struct DeviceCache::State {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Device>> devices;
};

DeviceCache::DeviceCache() : state_(std::make_shared<State>()) {}

std::shared_ptr<Device> DeviceCache::open(const std::string& name) const {
  const std::scoped_lock lock(state_->mutex);
  std::shared_ptr<Device>& device = state_->devices[name];
  if (!device) device = start_device(name);
  return device;
}

bool device_takes_own_formats(const OpenOptions& options) {
  return !options.device.empty() && !options.devices.open(options.device)->info().has(kOwnPasses);
}

Session model_session(const std::string& path, const OpenOptions& options) {
  Model model = Model::load(path);
  return {std::move(model), options.devices.open(options.device.empty() ? kDefaultDevice : options.device),
          options.options};
}

Report compile_to_report(const SessionOpener& open, const std::string& path, OpenOptions options) {
  if (options.run == RunModel::kIfTimed && options.options.repeat == 1) options.options.repeat = kRunsToTime;
  const Tensors inputs =
      options.comparison ? read_inputs(options.comparison->inputs, path, options.options) : Tensors{};
  const Reference reference = options.comparison ? read_reference(*options.comparison) : Reference{};
  Session session = open(path, options);
  bool fits = true;
  try {
    session.prepare();
  } catch (const OutOfMemoryError&) {
    fits = false;
  }
  const bool runs =
      options.run == RunModel::kYes || (options.run == RunModel::kIfTimed && times_come_from_runs(session.device()));
  const bool compares = fits && options.comparison;
  if (compares)
    session.compare(given_inputs(options.comparison->inputs, session, inputs), reference);
  else if (fits && runs)
    session.run(random_inputs(session));
  Report report = compares && !runs ? with_only_outputs_of_run(session.report()) : session.report();
  if (options.warn) std::ranges::for_each(report.data().warnings, options.warn);
  return report;
}

}  // namespace tilecheck
