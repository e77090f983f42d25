// Tests a device against what sessions and matchers expect of it, and a driver against the protocol too.
#pragma once

#include <tilecheck/device.h>

#pragma GCC visibility push(default)
namespace tilecheck {

struct DeviceFinding {
  enum class Outcome { kPassed, kFailed, kSkipped };

  std::string check{};
  Outcome outcome = Outcome::kPassed;
  std::string detail{};  ///< What to fix, or why it was skipped.
};

/// With no model, it uses the driver's sample or else a small ONNX one. An unavailable device is an error.
void test_device(const std::string& name, const std::optional<Model>& model, const Options& options,
                 const std::function<void(const DeviceFinding&)>& found);

}  // namespace tilecheck
#pragma GCC visibility pop
