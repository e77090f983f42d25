#include <utility>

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

std::string describe_nearness(const RunRecord& run) {
  if (run.reference.empty()) return "";
  std::vector<std::vector<std::string>> rows{{"output", "cosine", "max error", ""}};
  for (const OutputRecord& output : run.outputs) {
    const bool has_figures = output.max_error && output.unmatched == 0;
    const std::string place = !output.parting                  ? ""
                              : output.parting->module.empty() ? output.parting->op
                                                               : output.parting->module;
    const std::string fault = output.unmatched > 0 ? "has NaN or infinities on one side only" : output.uncompared;
    rows.push_back(
        {output.name, has_figures && output.cosine ? fmt::format("{:.6f}", *output.cosine) : "",
         has_figures ? format_number(output.max_error.value_or(0)) : "",
         str_cat(fault, fault.empty() || place.empty() ? "" : "; ", place.empty() ? "" : "parts in " + place)});
  }
  return str_cat("Against ", run.reference, ":\n", format_table(rows, "lrrl"));
}

class Run : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(comparison_.after(
        {{"MODEL", &model_, "A model or an executable", "", true},
         written({"--outputs", &outputs_, "Write each output here, as NAME.npy", "DIR"}),
         {"--anchor", &anchors_, "Also give this tensor as an output", "TENSOR"},
         {"--name", &name_, "The run's name in the report", "NAME"},
         written({"--report", &report_, "Write the report: CBOR if the name ends in .cbor, else JSON", "FILE"})}));
  }

  Status run() override {
    OpenOptions opening = options_with_advice(compile_);
    for (const std::string& tensor : anchors_) opening.options.anchors.push_back({tensor});
    const ComparisonFiles files = comparison_.to_files();
    const Reference reference = read_reference(files);
    Tensors inputs = read_inputs(files.inputs, model_, opening.options);
    Session session = open_session(model_, opening);
    if (const auto overflow = prepare(session)) {
      if (!report_.empty()) session.report().save(report_);
      print(str_cat(overflow->what(), "\n"));
      return Status::kFailed;
    }
    std::vector<std::string> random = complete_inputs(files.inputs, session, inputs);
    // A comparison draws its own, and says so.
    for (const std::string& name : comparison_.has_reference() ? std::exchange(random, {}) : std::vector<std::string>{})
      inputs.erase(name);
    for (std::string& name : random) name = quote(name);
    if (!random.empty()) note("Using seeded random values for " + join(random, ", ") + ".");
    const std::size_t warnings_before = session.report().data().warnings.size();
    const Tensors outputs =
        comparison_.has_reference() ? session.compare(inputs, reference, name_) : session.run(inputs, name_);
    const Report report = session.report();
    for (const std::string& warning : std::span(report.data().warnings).subspan(warnings_before))
      note("warning: " + warning);
    if (!outputs_.empty()) save_tensors(outputs, outputs_, files.inputs);
    if (!report_.empty()) report.save(report_);
    print(describe_run(report, outputs) + describe_nearness(report.runs().back()));
    return Status::kPassed;
  }

 private:
  std::string model_, outputs_, name_, report_;
  std::vector<std::string> anchors_;
  ComparisonFlags comparison_;
  CompileFlags compile_;
};

const Registration kRun({"run", "Run a model or a saved executable",
                         "tilecheck run resnet50.onnx --input input=cat.npy --outputs out\ntilecheck run resnet18.onnx "
                         "--device cpu --repeat 20 --report timed.json",
                         make_command<Run>});

}  // namespace
}  // namespace tilecheck::cli
