// Tests a device against what sessions and matchers expect of it, and a driver against the protocol too.
#pragma once

#include <tilecheck/device.h>

namespace tilecheck::driver {

enum class Outcome { kPassed, kFailed, kSkipped };

struct Finding {
  std::string check;
  Outcome outcome;
  std::string detail;  // What to fix, or why it was skipped.
};

// With no model, it uses the driver's sample or else a small ONNX one. An unavailable device is an error.
void test_device(const std::string& name, const std::optional<Model>& model, const Options& options,
                 const std::function<void(const Finding&)>& found);

}  // namespace tilecheck::driver
