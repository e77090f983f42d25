#include <tilecheck/views.h>

#include "cli/compile_flags.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

class Metrics : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after({{"FILE", &file_, "A model, executable, report or trace", "", true},
                                          {"--json", &json_, "One flat object of name to number, in base units"}});
  }

  Status run() override {
    const Report report = open(file_, compile_.to_open_options());
    print(json_ ? metrics_json(report) : metrics_table(report));
    if (json_ && errors_are_terminal()) note(str_cat("These figures are from ", report.label(), "."));
    return report.fits() ? Status::kPassed : Status::kFailed;
  }

 private:
  std::string file_;
  bool json_ = false;
  CompileFlags compile_;
};

const Registration kMetrics({"metrics", "List every metric of a model, report or trace",
                             "tilecheck metrics resnet50.onnx --dim batch=1 --json", make_command<Metrics>});

}  // namespace
}  // namespace tilecheck::cli
