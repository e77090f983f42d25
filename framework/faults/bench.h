// One device, on which any model can be tried without harm to this process.
#pragma once

#include "device/driver/driver_device.h"
#include "faults/outcome.h"
#include "faults/specimen.h"

namespace tilecheck::faults {

class Bench {
 public:
  // Throws InputError for options that the device does not take.
  Bench(const std::string& device, Options options, Seconds limit);

  const std::string& name() const { return name_; }
  const Options& options() const { return options_; }
  DeviceInfo info() const { return device_->info(); }
  const driver::Description* driver() const { return driver_ ? &driver_->description() : nullptr; }
  // The passes that are on and can be switched off, in their order.
  const Names& passes() const { return passes_; }
  bool can_run_unoptimised() const { return unoptimised_.has_value(); }

  Outcome run(const Specimen& specimen, const Names& passes_off = {});
  Outcome run_unoptimised(const Specimen& specimen);
  // So that nothing is left of earlier models.
  void restart();

 private:
  Outcome run_with(const Specimen& specimen, const Options& options);

  std::string name_;
  Options options_;
  Seconds limit_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<driver::DriverDevice> driver_;
  Names passes_;
  std::optional<Options> unoptimised_;
};

}  // namespace tilecheck::faults
