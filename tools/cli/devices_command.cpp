#include "cli/compile_flags.h"
#include "core/format.h"
#include "core/text.h"
#include "device/driver/conformance.h"
#include "device/driver/connection.h"
#include "device/registry.h"
#include "device_sim/target.h"

namespace tilecheck::cli {
namespace {

std::string capabilities_of(const std::string& device) {
  if (device == "driver") return "can: what its command says";
  try {
    return "can: " + join(driver::capability_words(open_device(device)->info().capabilities), ", ");
  } catch (const DeviceError& error) {
    const Problem& problem = error.problem();
    return str_cat("unavailable: ", problem.what, problem.fix.empty() ? "" : "\nfix: ", problem.fix);
  }
}

void list_devices() {
  std::vector<std::vector<std::string>> devices, targets;
  for (const DeviceEntry& entry : registered_devices()) {
    devices.push_back({entry.name, entry.summary});
    const std::string state = capabilities_of(entry.name);
    for (const std::string_view line : split(state, '\n')) devices.push_back({"", std::string(line)});
  }
  for (const sim::Target& target : sim::built_in_targets())
    targets.push_back({target.name, plural(target.tiles, "tile"), str_cat(Bytes{target.bytes_per_tile}, " each"),
                       format_number(target.clock_hz / 1e9) + " GHz"});
  print(str_cat("Devices (--device):\n", format_table(devices, "ll"), "\nSimulated targets of ipu-model (--target):\n",
                format_table(targets, "llll")));
}

class Devices : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"--test", &device_, "Test a device or driver against the protocol, and say what to fix", "DEVICE"},
            {"--model", &model_, "With --test: the model to use, in place of a small sample", "FILE"},
            {"--option", &compile_.options, "With --test: set an option, such as dim.batch=1", "KEY=VALUE"}};
  }

  Status run() override {
    if (!device_.empty()) return test();
    if (!model_.empty() || !compile_.options.empty()) throw InputError({.what = "--model and --option need --test"});
    list_devices();
    return Status::kPassed;
  }

 private:
  Status test() const {
    using driver::Outcome;
    std::map<Outcome, int> counts;
    const auto model = model_.empty() ? std::nullopt : std::optional(Model::load(model_));
    driver::test_device(device_, model, compile_.to_options(), [&](const driver::Finding& finding) {
      ++counts[finding.outcome];
      switch (finding.outcome) {
        case Outcome::kPassed: return print(str_cat("ok    ", finding.check, "\n"));
        case Outcome::kSkipped: return print(str_cat("skip  ", finding.check, ": ", finding.detail, "\n"));
        case Outcome::kFailed:
          return print(str_cat("FAIL  ", finding.check, replace_all("\n" + finding.detail, "\n", "\n      "), "\n"));
      }
    });
    print(str_cat("\n", counts[Outcome::kPassed], " passed, ", counts[Outcome::kFailed], " failed, ",
                  counts[Outcome::kSkipped], " skipped\n"));
    return counts[Outcome::kFailed] > 0 ? Status::kFailed : Status::kPassed;
  }

  std::string device_, model_;
  CompileFlags compile_;
};

const Registration kDevices({"devices", "List devices and targets, or test a driver",
                             "tilecheck devices\ntilecheck devices --test 'driver:python3 my_driver.py'",
                             make_command<Devices>});

}  // namespace
}  // namespace tilecheck::cli
