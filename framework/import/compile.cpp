#include "import/compile.h"

#include <algorithm>
#include <mutex>

#include "device/registry.h"

namespace tilecheck {
namespace {

constexpr int kRunsToTime = 30;

// Our own devices say so if they time runs. Any other that runs models may give times, measured or not.
bool times_come_from_runs(const DeviceInfo& device) {
  return device.has(kExecution) && (device.has(kMeasuredTime) || !device.has(kOwnPasses));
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
  Session session = open(path, options);
  bool fits = true;
  try {
    session.prepare();
  } catch (const OutOfMemoryError&) {
    fits = false;
  }
  const bool runs =
      options.run == RunModel::kYes || (options.run == RunModel::kIfTimed && times_come_from_runs(session.device()));
  if (fits && runs) session.run(random_inputs(session));
  Report report = session.report();
  if (options.warn) std::ranges::for_each(report.data().warnings, options.warn);
  return report;
}

}  // namespace tilecheck
