// The devices that open_device() knows.
#pragma once

#include <tilecheck/device.h>

namespace tilecheck {

inline constexpr const char* kDefaultDevice = "ipu-model";

struct DeviceEntry {
  std::string name;
  std::string summary;
  DeviceFactory factory;
};

std::vector<DeviceEntry> registered_devices();  // By name.

// Throws InputError, naming the nearest, unless the part before any ':' is a registered name. Opens nothing.
DeviceEntry require_device(const std::string& name);

// const DeviceRegistration kCpu("cpu", "our passes, timed on the host", make_cpu);
struct DeviceRegistration {
  DeviceRegistration(const std::string& name, const std::string& summary, DeviceFactory factory) {
    register_device(name, summary, std::move(factory));
  }
};

// For a device that takes nothing after its name.
void refuse_argument(const std::string& device, const std::string& argument);

}  // namespace tilecheck
