#include "session/accuracy/comparison.h"

#include <algorithm>

#include "core/files.h"
#include "core/problem.h"
#include "core/text.h"
#include "device/graph_device.h"
#include "session/accuracy/nearness.h"
#include "session/accuracy/parting.h"
#include "session/other_devices.h"
#include "session/test_inputs.h"

namespace tilecheck {
namespace {

// Below this, there is nothing to explain.
constexpr double kLeastErrorTraced = 1e-6;

// A graph that our interpreter can run, with the plug-ins that it may point into.
using Runnable = std::optional<CompiledGraph>;

Runnable as_it_is(const Model& model, const Options& options) {
  const auto extensions = std::make_shared<const Extensions>(options.plugins, options.extensions);
  try {
    Imported imported = import_onnx(model, {.dims = options.dims,
                                            .shapes = options.shapes,
                                            .custom_ops = extensions->ops(),
                                            .initializers = options.initializers,
                                            .bounds = options.bounds});
    return CompiledGraph{extensions, std::move(imported.graph), {}};
  } catch (const InputError&) {
    return std::nullopt;  // Another device may yet run it, and says what is wrong if it cannot.
  }
}

// On another device, only the model's own arithmetic can be watched. Unfused, quantised ops keep their tensors' names.
Runnable as_compiled(const ComparedModel& subject) {
  if (subject.model == nullptr) return std::nullopt;
  const auto* own = dynamic_cast<const GraphDevice*>(subject.device.get());
  if (own == nullptr) return as_it_is(*subject.model, subject.options);
  return own->optimise(*subject.model, Options(subject.options).set("passes.fuseQuantised", "false"));
}

// It takes its shapes from the inputs, and none of the options that change what is computed.
Options options_of_reference(const Model& reference, const Options& options, const Tensors& inputs) {
  Options plain{.plugins = options.plugins,
                .extensions = options.extensions,
                .threads = options.threads,
                .bounds = options.bounds};
  if (!looks_like_onnx(reference.bytes())) return plain;
  const DeclaredInputs declared = declared_inputs(reference);
  for (const std::string& name : declared.fed) {
    if (!inputs.contains(name))
      throw InputError({.what = str_cat("it has the input ", quote(name), ", which the model lacks"),
                        .fix = "compare models that have the same inputs"});
    plain.shapes[name] = inputs.at(name).shape();
  }
  for (const std::string& name : declared.stored)
    if (options.initializers.contains(name)) plain.initializers[name] = options.initializers.at(name);
  return plain;
}

Tensors run_on_device(const Model& model, const std::shared_ptr<Device>& device, Options options,
                      const Tensors& inputs) {
  Session session(model, device ? device : open_device("cpu"), std::move(options));
  session.prepare();
  Tensors its_inputs;
  for (const auto& [name, type] : session.inputs())
    if (inputs.contains(name)) its_inputs[name] = inputs.at(name).cast(type.dtype);
  return session.run(its_inputs);
}

// Only a model that our interpreter runs has a sample of its tensors.
ReferenceTrace run_reference(const ComparedModel& subject, const Model& reference, const Tensors& inputs) {
  try {
    const Options plain = options_of_reference(reference, subject.options, inputs);
    if (const Runnable runnable = as_it_is(reference, plain)) return trace_reference(runnable->graph, inputs);
    return {.outputs = run_on_device(reference, subject.device, plain, inputs)};
  } catch (const InputError& error) {
    throw InputError(inside("the reference", error.problem()));
  }
}

double error_of(const OutputRecord& record, const Tensors& outputs, const Tensors& expected) {
  if (record.unmatched > 0 || (expected.empty() && record.nonfinite > 0)) return kUnmatchedError;
  return record.cosine ? relative_error(outputs.at(record.name).values(), expected.at(record.name).values()) : 0;
}

}  // namespace

std::vector<std::string> seed_missing_inputs(const ComparedModel& subject, const std::vector<TensorInfo>& wanted,
                                             Tensors& inputs) {
  std::vector<std::string> seeded;
  std::optional<IntegerLimits> limits;
  for (const auto& [name, type] : wanted) {
    if (inputs.contains(name)) continue;
    if (!limits) {
      const auto imported = subject.model != nullptr ? try_import(*subject.model, subject.options) : std::nullopt;
      limits = imported ? integer_limits(imported->graph) : IntegerLimits{};
    }
    inputs[name] = test_input(name, type, *limits);
    seeded.push_back(name);
  }
  return seeded;
}

OutputComparison compare_outputs(const ComparedModel& subject, const Tensors& inputs, const Tensors& outputs,
                                 const Reference& reference) {
  const ThreadCount threads(subject.options.threads);
  OutputComparison result{reference.outputs.empty() ? "" : kStoredOutputs, reference.outputs};
  ReferenceTrace trace;
  if (reference.model) {
    trace = run_reference(subject, *reference.model, inputs);
    result = {reference.model->path().empty() ? "another model" : file_name(reference.model->path()), trace.outputs};
  }
  result.outputs = record_outputs(outputs, result.reference.empty() ? nullptr : &result.expected);

  const auto is_off = [&](const OutputRecord& record) {
    return error_of(record, outputs, result.expected) > kLeastErrorTraced;
  };
  const Runnable tested = std::ranges::any_of(result.outputs, is_off) ? as_compiled(subject) : std::nullopt;
  if (!tested) return result;
  // With no original, the model before passes still shows what those did, such as an overflow in float16.
  if (const Runnable own = !reference.model && subject.device->info().has(kOwnPasses)
                               ? as_it_is(*subject.model, subject.options)
                               : std::nullopt)
    trace = trace_reference(own->graph, inputs);
  if (trace.tensors.empty()) return result;
  const auto traced = trace_against(trace, tested->graph, inputs);
  for (OutputRecord& record : result.outputs) {
    // If the interpreter shows much less than the device did, the fault is not where it would point.
    constexpr double kLeastShareShown = 1.0 / 3;
    const auto found = traced.find(record.name);
    const double error = error_of(record, outputs, result.expected);
    if (found != traced.end() && error > kLeastErrorTraced && found->second.error >= kLeastShareShown * error)
      record.parting = found->second.parting;
  }
  return result;
}

Report with_outputs(const Report& report, const Tensors& outputs, const Tensors& expected) {
  ReportData data = report.data();
  if (!data.execution || data.execution->runs.empty() || !data.execution->runs.back().outputs.empty())
    (data.execution ? *data.execution : data.execution.emplace()).runs.emplace_back();
  RunRecord& run = data.execution->runs.back();
  run.outputs = record_outputs(outputs, expected.empty() ? nullptr : &expected);
  run.reference = expected.empty() ? "" : kStoredOutputs;
  return Report(std::move(data));
}

}  // namespace tilecheck
