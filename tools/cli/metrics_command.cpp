#include "cli/load.h"
#include "core/format.h"
#include "core/text.h"
#include "core/tree_writer.h"
#include "report/metrics.h"

namespace tilecheck::cli {
namespace {

std::string as_json(const Report& report) {
  TreeWriter out(TreeFormat::kJson);
  out.begin_object();
  for (const auto& [name, value] : report.metrics()) out.field(name, value);
  return out.end().take();
}

std::string as_table(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& entry : report.metrics()) {
    const Measurement found = evaluate(report.data(), parse_query(entry.first), Detail::kValue);
    rows.push_back({entry.first, format_value(found.value, found.metric)});
  }
  for (const auto& [name, reason] : report.data().incomplete) rows.push_back({name, "incomplete", reason});
  return str_cat("Metrics (", report.label(), "):\n", format_table(rows, "lrl"));
}

class Metrics : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after({{"FILE", &file_, "A model, executable, report or trace", "", true},
                                          {"--json", &json_, "One flat object of name to number, in base units"}});
  }

  Status run() override {
    const Report report = load_report(file_, compile_);
    print(json_ ? as_json(report) : as_table(report));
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
