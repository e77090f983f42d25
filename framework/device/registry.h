// The devices that open_device() knows.
#pragma once

#include <tilecheck/device.h>

namespace tilecheck {

inline constexpr const char* kDefaultDevice = "ipu-model";

using DriverFactory = std::function<std::shared_ptr<Device>(const std::string& argument, const std::string& board)>;

struct DeviceEntry {
  std::string name;
  std::string summary;
  DriverFactory factory;
  bool is_driver = false;  // It is a process, which takes a while to start.
};

std::vector<DeviceEntry> registered_devices();  // By name.

// const DeviceRegistration kCpu("cpu", "our passes, timed on the host", make_cpu);
struct DeviceRegistration {
  DeviceRegistration(const std::string& name, const std::string& summary, DeviceFactory factory) {
    register_device(name, summary, std::move(factory));
  }
};

struct DriverRegistration {
  DriverRegistration(const std::string& name, const std::string& summary, DriverFactory factory);
};

// For a device that takes nothing after its name.
void refuse_argument(const std::string& device, const std::string& argument);

}  // namespace tilecheck
