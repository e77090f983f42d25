#include "device/graph_device.h"

#include <tilecheck/version.h>

#include <algorithm>
#include <chrono>

#include "core/files.h"
#include "core/text.h"
#include "device/option_checks.h"
#include "graph/records.h"
#include "model/onnx_import.h"
#include "report/model_name.h"
#include "report/quantile.h"

namespace tilecheck {
namespace {

void note_uncounted_ops(ReportData& report) {
  const auto& ops = report.compilation->ops;
  const auto op = std::ranges::find_if(ops, [](const OpRecord& each) { return !each.uncounted.empty(); });
  if (op == ops.end()) return;
  for (const char* metric : {"flops.total", "bytes.total"})
    report.incomplete[metric] = str_cat("op ", quote(op->name), " (", op->type, ") ", op->uncounted);
}

}  // namespace

CompiledGraph GraphDevice::optimise(const Model& model, const Options& options, const PassObserver& observe) const {
  if (!options.driver.empty())
    throw InputError({.what = str_cat("the option driver.", options.driver.begin()->first,
                                      " is for a driver, and the device is ", info().name),
                      .fix = "drop it"});
  const auto extensions = std::make_shared<const Extensions>(options.plugins, options.extensions);
  const PipelineOptions settings{
      options.passes, options.precision == Precision::kFloat16, {options.fp16_skip_op_types, options.fp16_skip_ops}};
  const std::vector<Pass> passes = pipeline(settings, *extensions);
  ImportOptions import{.dims = options.dims,
                       .shapes = options.shapes,
                       .custom_ops = extensions->ops(),
                       .tolerate_unknown_ops = !info().has(kExecution),
                       .initializers = options.initializers,
                       .bounds = options.bounds};
  for (const Anchor& anchor : options.anchors) import.extra_outputs.push_back(anchor.tensor);
  Imported imported = import_onnx(model, import);
  if (imported.empty_binding) throw CompileError(*imported.empty_binding);
  require_exempt_ops(imported.graph, settings.fp16_exempt);

  CompiledGraph compiled{extensions, std::move(imported.graph), {.warnings = std::move(imported.warnings)}};
  compiled.report.unbounded = std::move(imported.unbounded);
  describe_model(compiled.graph, compiled.report);
  if (names_no_model(compiled.graph.name) && !model.path().empty())
    compiled.report.model->name = file_stem(model.path());
  for (const OpDef* op : import.custom_ops) compiled.report.op_types.push_back(op->name);
  Compilation& compilation = compiled.report.compilation.emplace(Compilation{.options = compile_options(options)});
  if (observe) observe("", compiled.graph);
  run_pipeline(compiled.graph, passes, [&](const Pass& pass, Changes changes) {
    if (observe && !changes.empty()) observe(pass.name, compiled.graph);
    compilation.passes.push_back({pass.name, std::move(changes)});
    if (options.debug.retain_pass_ir)
      compilation.passes.back().ops = record_graph(compiled.graph, options.debug.retain_debug_information).ops;
  });
  return compiled;
}

std::unique_ptr<Executable> GraphDevice::compile(const Model& model, const Options& options) {
  CompiledGraph compiled = optimise(model, options);
  GraphRecords records = record_graph(compiled.graph, options.debug.retain_debug_information);
  compiled.report.compilation->ops = std::move(records.ops);
  compiled.report.compilation->tensors = std::move(records.tensors);
  compiled.report.compilation->bounds = std::move(records.bounds);
  note_uncounted_ops(compiled.report);
  describe(compiled.graph, options, compiled.report);
  compiled.report.device.versions["tilecheck"] = version();
  return std::make_unique<GraphExecutable>(std::move(compiled), options);
}

GraphExecutable::GraphExecutable(CompiledGraph compiled, const Options& options)
    : extensions_(std::move(compiled.extensions)),
      graph_(std::move(compiled.graph)),
      report_(std::move(compiled.report)),
      threads_(options.threads),
      instrument_(options.debug.instrument) {}

std::vector<TensorInfo> GraphExecutable::inputs() const {
  std::vector<TensorInfo> inputs;
  for (const Value* input : graph_.inputs()) inputs.push_back({input->name, input->type});
  return inputs;
}

RunResult GraphExecutable::run(const Tensors& inputs, const RunRequest& request) {
  const ThreadCount threads(threads_);
  if (!interpreter_) interpreter_.emplace(graph_);
  std::vector<Tensor> in_order, outputs;
  for (const Value* input : graph_.inputs()) in_order.push_back(inputs.at(input->name));
  RunResult result;
  if (report_.data().device.figures == Figures::kMeasured) {
    result.record = timed_runs(in_order, request, outputs);
  } else {
    outputs = interpreter_->run(in_order);
    result.record = simulated_runs(request.repeat);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) result.outputs[graph_.outputs()[i].name] = outputs[i];
  return result;
}

RunRecord GraphExecutable::timed_runs(const std::vector<Tensor>& inputs, const RunRequest& request,
                                      std::vector<Tensor>& outputs) {
  using Clock = std::chrono::steady_clock;
  for (int i = 0; i < request.warmup; ++i) interpreter_->run(inputs);
  RunRecord record{.inferences = request.repeat};
  std::vector<std::vector<double>> by_op(graph_.nodes().size());
  for (int i = 0; i < request.repeat; ++i) {
    const auto start = Clock::now();
    outputs = interpreter_->run(inputs);
    record.seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    for (std::size_t op = 0; op < by_op.size(); ++op) by_op[op].push_back(interpreter_->seconds()[op]);
  }
  for (const Node& node : graph_.nodes()) record.ops.push_back({node.name, quantile(by_op[record.ops.size()], 0.5)});
  return record;
}

RunRecord GraphExecutable::simulated_runs(int inferences) const {
  const Compilation& compilation = report_.compilation();
  RunRecord record{.inferences = inferences};
  if (compilation.cycles) record.cycles = *compilation.cycles * inferences;
  Cycles start;
  for (int step = 0; instrument_ && step < std::ssize(compilation.steps); ++step) {
    record.steps.push_back({step, start, compilation.steps[step].cycles});
    start += compilation.steps[step].cycles;
  }
  return record;
}

}  // namespace tilecheck
