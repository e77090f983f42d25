#include <tilecheck/device_test.h>
#include <tilecheck/views.h>

#include "cli/compile_flags.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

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
    print(devices_table());
    return Status::kPassed;
  }

 private:
  Status test() const {
    using Outcome = DeviceFinding::Outcome;
    std::map<Outcome, int> counts;
    const auto model = model_.empty() ? std::nullopt : std::optional(Model::load(model_));
    test_device(device_, model, compile_.to_options(), [&](const DeviceFinding& finding) {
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
