#include "cli/input_flags.h"
#include "cli/load.h"
#include "core/format.h"
#include "core/npy.h"
#include "core/text.h"
#include "report/metrics.h"

namespace tilecheck::cli {
namespace {

std::string describe_run(const Report& report, const Tensors& outputs) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, tensor] : outputs) rows.push_back({name, to_string(tensor.type())});
  const MetricValues metrics = report.metrics();
  for (const char* metric : {"cycles.total", "time.total"})
    if (metrics.contains(metric))
      rows.push_back({metric, format_value(metrics.at(metric), report.measure(metric).metric)});
  return str_cat("Ran ", plural(report.runs().back().inferences, "inference"), " (", report.label(), "):\n",
                 format_table(rows, "ll"));
}

class Run : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(
        inputs_.after({{"MODEL", &model_, "A model or an executable", "", true},
                       {"--outputs", &outputs_, "Write each output here, as NAME.npy", "DIR"},
                       {"--anchor", &anchors_, "Also give this tensor as an output", "TENSOR"},
                       {"--name", &name_, "The run's name in the report", "NAME"},
                       {"--report", &report_, "Write the report: CBOR if the name ends in .cbor, else JSON", "FILE"}}));
  }

  Status run() override {
    Options options = options_with_advice(compile_);
    for (const std::string& tensor : anchors_) options.anchors.push_back({tensor});
    Tensors inputs = inputs_.read_and_bind(model_, options);
    Session session = open_session(model_, compile_, options);
    if (const auto overflow = prepare(session)) {
      if (!report_.empty()) session.report().save(report_);
      print(str_cat(overflow->what(), "\n"));
      return Status::kFailed;
    }
    complete(session, inputs);
    const Tensors outputs = session.run(inputs, name_);
    if (!outputs_.empty())
      for (const auto& [name, tensor] : outputs) save_npy(outputs_ + "/" + npy_file_name(name), tensor);
    if (!report_.empty()) session.report().save(report_);
    print(describe_run(session.report(), outputs));
    return Status::kPassed;
  }

 private:
  void complete(const Session& session, Tensors& inputs) const {
    std::vector<std::string> names, random;
    for (const TensorInfo& input : session.inputs()) names.push_back(input.name);
    inputs_.read_named(names, inputs);
    for (const TensorInfo& input : session.inputs()) {
      if (!inputs.contains(input.name)) {
        random.push_back(quote(input.name));
      } else if (Tensor& given = inputs[input.name];
                 input.type.dtype == DataType::kBFloat16 && given.dtype() == DataType::kFloat32) {
        given = given.cast(DataType::kBFloat16);  // NumPy has no bfloat16.
      }
    }
    if (random.empty()) return;
    note("Using seeded random values for " + join(random, ", ") + ".");
    inputs.merge(random_inputs(session));
  }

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
