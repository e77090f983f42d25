#include "faults/bench.h"

#include "core/text.h"
#include "device/driver/messages.h"
#include "device/option_checks.h"
#include "passes/pipeline.h"

namespace tilecheck::faults {

Bench::Bench(const std::string& device, Options options, Seconds limit)
    : name_(device),
      options_(std::move(options)),
      limit_(limit),
      device_(start_device(device)),
      driver_(std::dynamic_pointer_cast<driver::DriverDevice>(device_)) {
  check_options(options_);
  if (options_.batches_per_step != 1)
    throw InputError({.what = "faults are looked for in one batch", .fix = "leave batchesPerStep at 1"});
  if (driver_) {
    const driver::Description& description = driver_->description();
    driver::refuse_unhonoured(description, options_for({}, options_));
    for (const std::string& pass : description.passes)
      if (!options_.passes.contains(pass) || options_.passes.at(pass)) passes_.push_back(pass);
    if (!description.unoptimised.empty()) unoptimised_ = options_;
    for (const auto& [key, value] : description.unoptimised) unoptimised_.value().set(key, value);
  } else if (info().has(kOwnPasses)) {
    const Extensions extensions(options_.plugins, options_.extensions);
    const PipelineOptions settings{options_.passes, options_.precision == Precision::kFloat16};
    unoptimised_ = options_;
    for (const Pass& pass : pipeline(settings, extensions)) {
      if (pass.enabled) passes_.push_back(pass.name);
      unoptimised_->passes[pass.name] = false;
    }
  }
}

Outcome Bench::run(const Specimen& specimen, const Names& passes_off) {
  Options options = options_;
  for (const std::string& pass : passes_off) options.passes[pass] = false;
  return run_with(specimen, options);
}

Outcome Bench::run_unoptimised(const Specimen& specimen) { return run_with(specimen, unoptimised_.value_or(options_)); }

void Bench::restart() {
  if (driver_) driver_->with_connection([](driver::Connection& connection) { connection.close(); });
}

Outcome Bench::run_with(const Specimen& specimen, const Options& all_options) {
  Options options = options_for(specimen.source, all_options);
  const Tensors& inputs = specimen.source.inputs;
  if (!driver_) {
    options.threads = 1;
    const auto work = [&] {
      const auto executable = device_->compile(specimen.model, options);
      return info().has(kExecution) ? executable->run(inputs, {}).outputs : Tensors{};
    };
    return run_in_child(work, limit_);
  }
  // A driver that cannot even start again says nothing about this model, so that error is the user's to see.
  driver_->with_connection([](driver::Connection& /*connection*/) {});
  try {
    return {.outputs = driver_->results(specimen.model, options, inputs, limit_)};
  } catch (const driver::DriverLost& lost) {
    return {lost.timed_out() ? FaultKind::kHang : FaultKind::kCrash, lost.problem().what};
  } catch (const Error& error) {
    return {FaultKind::kError, error.problem().what};
  }
}

}  // namespace tilecheck::faults
