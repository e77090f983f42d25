#include "cli/input_flags.h"
#include "cli/prepare.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

std::string describe_run(const Report& report, const Tensors& outputs) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, tensor] : outputs) rows.push_back({name, to_string(tensor.type())});
  const MetricValues metrics = report.metrics();
  if (metrics.contains("cycles.total"))
    rows.push_back({"cycles.total", format_number(metrics.at("cycles.total")) + " cycles"});
  if (metrics.contains("time.total")) rows.push_back({"time.total", format_seconds(metrics.at("time.total"))});
  return str_cat("Ran ", plural(report.runs().back().inferences, "inference"), " (", report.label(), "):\n",
                 format_table(rows, "ll"));
}

class Run : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(inputs_.after(
        {{"MODEL", &model_, "A model or an executable", "", true},
         written({"--outputs", &outputs_, "Write each output here, as NAME.npy", "DIR"}),
         {"--anchor", &anchors_, "Also give this tensor as an output", "TENSOR"},
         {"--name", &name_, "The run's name in the report", "NAME"},
         written({"--report", &report_, "Write the report: CBOR if the name ends in .cbor, else JSON", "FILE"})}));
  }

  Status run() override {
    OpenOptions opening = options_with_advice(compile_);
    for (const std::string& tensor : anchors_) opening.options.anchors.push_back({tensor});
    Tensors inputs = read_inputs(inputs_.to_files(), model_, opening.options);
    Session session = open_session(model_, opening);
    if (const auto overflow = prepare(session)) {
      if (!report_.empty()) session.report().save(report_);
      print(str_cat(overflow->what(), "\n"));
      return Status::kFailed;
    }
    std::vector<std::string> random = complete_inputs(inputs_.to_files(), session, inputs);
    for (std::string& name : random) name = quote(name);
    if (!random.empty()) note("Using seeded random values for " + join(random, ", ") + ".");
    const std::size_t warnings_before = session.report().data().warnings.size();
    const Tensors outputs = session.run(inputs, name_);
    const Report report = session.report();
    for (const std::string& warning : std::span(report.data().warnings).subspan(warnings_before))
      note("warning: " + warning);
    if (!outputs_.empty()) save_tensors(outputs, outputs_, inputs_.to_files());
    if (!report_.empty()) report.save(report_);
    print(describe_run(report, outputs));
    return Status::kPassed;
  }

 private:
  std::string model_, outputs_, name_, report_;
  std::vector<std::string> anchors_;
  InputFlags inputs_;
  CompileFlags compile_;
};

const Registration kRun({"run", "Run a model or a saved executable",
                         "tilecheck run resnet50.onnx --input input=cat.npy --outputs out\ntilecheck run resnet18.onnx "
                         "--device cpu --repeat 20 --report timed.json",
                         make_command<Run>});

}  // namespace
}  // namespace tilecheck::cli
