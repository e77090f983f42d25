#include <tilecheck/views.h>

#include "core/format.h"
#include "core/text.h"
#include "device/driver/connection.h"
#include "device/registry.h"
#include "device_sim/target.h"
#include "passes/pipeline.h"

namespace tilecheck {
namespace {

std::string capabilities_of(const std::string& device) {
  try {
    return "can: " + join(driver::capability_words(start_device(device)->info().capabilities), ", ");
  } catch (const DeviceError& error) {
    const Problem& problem = error.problem();
    return str_cat("unavailable: ", problem.what, problem.fix.empty() ? "" : "\nfix: ", problem.fix);
  } catch (const InputError&) {
    return "can: what its command says";  // It does not open without an argument.
  }
}

}  // namespace

std::string devices_table() {
  std::vector<std::vector<std::string>> devices, targets;
  for (const DeviceEntry& entry : registered_devices()) {
    devices.push_back({entry.name, entry.summary});
    const std::string state = capabilities_of(entry.name);
    for (const std::string_view line : split(state, '\n')) devices.push_back({"", std::string(line)});
  }
  for (const sim::Target& target : sim::built_in_targets())
    targets.push_back({target.name, plural(target.tiles, "tile"), str_cat(Bytes{target.bytes_per_tile}, " each"),
                       format_number(target.clock_hz / 1e9) + " GHz"});
  return str_cat("Devices (--device):\n", format_table(devices, "ll"), "\nSimulated targets of ipu-model (--target):\n",
                 format_table(targets, "llll"));
}

std::string passes_table(const Options& options) {
  const Extensions extensions(options.plugins, {});
  const PipelineOptions defaults;
  std::vector<std::vector<std::string>> rows;
  for (const Pass& pass : pipeline(defaults, extensions))
    rows.push_back({pass.name, pass.enabled ? "on" : "off", pass.summary});
  return format_table(rows, "lll", "");
}

}  // namespace tilecheck
