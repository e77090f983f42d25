#include <tilecheck/session.h>
#include <tilecheck/verify.h>

#include <algorithm>
#include <set>

#include "core/elements.h"
#include "core/format.h"
#include "core/text.h"
#include "device/graph_device.h"
#include "device/option_checks.h"
#include "graph/op_def.h"
#include "report/output_metrics.h"
#include "session/accuracy/comparison.h"
#include "session/batches.h"
#include "session/float32_ops.h"
#include "session/other_devices.h"
#include "session/tensor_comparison.h"
#include "session/test_inputs.h"

namespace tilecheck {
namespace {

// The integer inputs that the user did not give, and that the model sets no limit on.
struct FreeIntegers {
  bool are_zero_or_one = false;
  std::set<std::string> names{};  // Filled in as they are drawn.
};

Tensors completed(Tensors inputs, const std::vector<TensorInfo>& expected, IntegerLimits limits,
                  FreeIntegers& integers) {
  for (const auto& [name, type] : expected) {
    if (inputs.contains(name)) continue;
    const bool is_integer = !is_floating(type.dtype) && type.dtype != DataType::kBool;
    if (is_integer && limits.contains(name) && !limits.at(name)) {
      integers.names.insert(name);
      if (integers.are_zero_or_one) limits[name] = 2;
    }
    inputs[name] = test_input(name, type, limits);
  }
  check_inputs(expected, inputs);
  return inputs;
}

// Shows every tensor that the graph computes, in order, and then its outputs.
void watch(const Graph& graph, const Tensors& inputs, const std::function<void(const Sighting&)>& see) {
  const auto see_each = [&](const Node& node, const std::vector<Array>& results) {
    for (std::size_t i = 0; i < results.size(); ++i)
      see({node.outputs[i]->name, results[i].to_tensor(node.output(i).dtype), &node, node.outputs[i]->is_output()});
  };
  const std::vector<Tensor> outputs = Interpreter(graph, see_each).run_named(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (const Output& output = graph.outputs()[i];
        output.value->producer == nullptr || output.value->name != output.name)
      see({output.name, outputs[i], nullptr, true});
}

bool differs(const Verification& result) { return result.divergence && !result.divergence->only_nan; }

// Outputs of indices or truth values hide a NaN, so if they are all that was compared, the model's tensors must tell.
Verification unless_void_within(Verification result, const Tensors& outputs, const std::optional<Imported>& model,
                                const Tensors& inputs, const VerifyRequest& request) {
  const auto is_float = [](const auto& output) { return is_floating(output.second.dtype()); };
  if (result.divergence || std::ranges::any_of(outputs, is_float)) return result;
  if (!model || !std::ranges::all_of(model->graph.nodes(), &Node::understood)) return result;
  Tensors itself;
  TensorComparison comparison(itself, request, false);
  watch(model->graph, inputs, [&](const Sighting& seen) {
    itself = {{seen.name, seen.tensor}};
    comparison.add(seen);
  });
  result.divergence = comparison.result().divergence;
  return result;
}

Verification compare_all(const Tensors& actual, const Tensors& expected, const VerifyRequest& request, bool narrow) {
  TensorComparison comparison(expected, request, narrow);
  for (const auto& entry : expected)
    comparison.add({entry.first, actual.contains(entry.first) ? actual.at(entry.first) : Tensor(), nullptr, true});
  Verification result = comparison.result();
  for (const auto& entry : actual)
    if (!expected.contains(entry.first))
      result.warnings.push_back(
          str_cat("the output ", quote(entry.first), " has no counterpart, and was not compared"));
  return result;
}

// Watching keeps attention from being fused, so the outputs of a plain run are compared too.
Verification verify_unwatched(const Graph& graph, const Tensors& inputs, TensorComparison comparison) {
  const std::vector<Tensor> outputs = Interpreter(graph).run_named(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) comparison.add({graph.outputs()[i].name, outputs[i], nullptr, true});
  return comparison.result();
}

bool has_narrow_floats(const Graph& graph) {
  return std::ranges::any_of(graph.values(), [](const Value* value) { return is_narrow_float(value->type.dtype); });
}

// Passes keep a tensor's name only while it keeps its meaning, so tensors of one name must agree at every stage.
Verification verify_passes(const GraphDevice& device, const Model& model, const Options& options,
                           const VerifyRequest& request, FreeIntegers& integers, bool names_pass = true) {
  std::vector<std::pair<std::string, Graph>> stages;
  const CompiledGraph compiled = device.optimise(model, options, [&](const std::string& pass, const Graph& graph) {
    if (names_pass || pass.empty()) stages.emplace_back(pass, graph.clone());
  });
  std::vector<TensorInfo> expected;
  for (const Value* input : compiled.graph.inputs()) expected.push_back({input->name, input->type});
  const Tensors inputs = completed(request.inputs, expected, integer_limits(stages.front().second), integers);
  const ThreadCount threads(options.threads);
  Tensors reference;
  watch(stages.front().second, inputs, [&](const Sighting& seen) { reference[seen.name] = seen.tensor; });
  const auto compare = [&](const Graph& graph) {
    TensorComparison comparison(reference, request, has_narrow_floats(graph));
    watch(graph, inputs, [&](const Sighting& seen) { comparison.add(seen); });
    return comparison.result();
  };
  Verification result = compare(compiled.graph);
  if (result.passed() && !find_attention(compiled.graph).empty())
    result.divergence =
        verify_unwatched(compiled.graph, inputs, {reference, request, has_narrow_floats(compiled.graph)}).divergence;
  for (std::size_t i = 1; differs(result) && i < stages.size(); ++i) {
    Verification stage = compare(stages[i].second);
    if (!differs(stage)) continue;
    stage.divergence->pass = stages[i].first;
    return stage;
  }
  return result;
}

// The reference device gets the same shapes, and none of the options that change what is computed.
Verification verify_against(const Model& model, const std::shared_ptr<Device>& device, const Options& options,
                            const VerifyRequest& request, FreeIntegers& integers) {
  Options plain{.dims = options.dims,
                .shapes = options.shapes,
                .anchors = options.anchors,
                .threads = options.threads,
                .initializers = options.initializers,
                .bounds = options.bounds};
  const auto other = open_device(request.against.empty() ? "cpu" : request.against);
  if (other->info().has(kOwnPasses)) {
    plain.plugins = options.plugins;
    plain.extensions = options.extensions;
    const Extensions extensions(options.plugins, options.extensions);
    for (const Pass& pass : pipeline({}, extensions)) plain.passes[pass.name] = false;
  }
  Session tested(model, device, options), reference(model, other, plain);
  tested.prepare();
  reference.prepare();
  const std::optional<Imported> imported = try_import(model, options);
  const IntegerLimits limits = imported ? integer_limits(imported->graph) : IntegerLimits{};
  const Tensors inputs = completed(request.inputs, tested.inputs(), limits, integers), expected = reference.run(inputs),
                actual = tested.run(inputs);
  return unless_void_within(compare_all(actual, expected, request, options.precision == Precision::kFloat16), expected,
                            imported, inputs, request);
}

bool is_converted(const Model& model, const Options& options) {
  const std::optional<Imported> imported = try_import(model, options);
  const auto is_narrow = [](const Node& node) {
    return node.understood() && (is(node, kDequantises) || (is(node, kMultiplies) && !node.def->roles.scales.empty()));
  };
  return options.precision == Precision::kFloat16 ||
         (imported && (has_narrow_floats(imported->graph) || std::ranges::any_of(imported->graph.nodes(), is_narrow)));
}

Verification verify_with_reference(const Model& model, const std::shared_ptr<Device>& device, const Options& options,
                                   const VerifyRequest& request) {
  if (!request.against.empty() || request.suggest)
    throw InputError(
        {.what = "a reference model takes the place of --against and --suggest", .fix = "give one of them"});
  Session session(model, device, options);
  session.prepare();
  const ComparedModel subject{&model, device, options};
  Tensors inputs = request.inputs;
  seed_missing_inputs(subject, session.inputs(), inputs);
  const Tensors outputs = session.run(inputs);
  const OutputComparison compared = compare_outputs(subject, inputs, outputs, {.model = request.reference});
  Verification result = compare_all(outputs, compared.expected, request, is_converted(model, options));
  if (!differs(result))
    return unless_void_within(result, compared.expected, try_import(model, options), inputs, request);
  const auto output = std::ranges::find(compared.outputs, result.divergence->tensor, &OutputRecord::name);
  if (const std::optional<Parting>& parting = output->parting)
    result.divergence = {.tensor = parting->tensor,
                         .op = parting->op,
                         .detail = str_cat("it is ", describe_error(*parting), ". In the output ", quote(output->name),
                                           ", ", result.divergence->detail),
                         .module = parting->module};
  return result;
}

Verification verify_on(const Model& model, const std::shared_ptr<Device>& device, const Options& options,
                       const VerifyRequest& request, FreeIntegers& integers) {
  const auto* own = dynamic_cast<const GraphDevice*>(device.get());
  if (own != nullptr && request.against.empty()) return verify_passes(*own, model, options, request, integers);
  Verification result = verify_against(model, device, options, request, integers);
  if (result.passed() || own == nullptr) return result;
  const Verification by_pass = verify_passes(*own, model, options, request, integers);
  return differs(by_pass) ? by_pass : result;
}

std::vector<std::string> suggest_float32_ops(const Model& model, const std::shared_ptr<Device>& device,
                                             const Options& options, const VerifyRequest& request) {
  const auto& own = dynamic_cast<const GraphDevice&>(*device);
  return fewest_float32_ops(own, model, options, [&](const Options& tried) {
    FreeIntegers integers;
    return (request.against.empty() ? verify_passes(own, model, tried, request, integers, false)
                                    : verify_against(model, device, tried, request, integers))
        .passed();
  });
}

std::string blame_random_integers(const std::vector<std::string>& inputs) {
  if (inputs.empty()) return "";
  std::vector<std::string> names;
  for (const std::string& input : inputs) names.push_back(quote(input));
  return str_cat(" It passes if the random integers in ", join(names, ", "),
                 " are only 0 or 1. If real ones are smaller than those drawn, give real ones with --inputs.");
}

}  // namespace

std::string Verification::message() const {
  if (!divergence) return str_cat(plural(tensors_compared, "tensor"), tensors_compared == 1 ? " agrees." : " agree.");
  const std::string tensor =
      str_cat(quote(divergence->tensor), divergence->op.empty() ? "" : " of op " + quote(divergence->op),
              divergence->module.empty() ? "" : " in module " + quote(divergence->module));
  if (divergence->only_nan)
    return str_cat("Nothing was verified: the tensor ", tensor, " is ",
                   divergence->detail.empty() ? "all NaN" : divergence->detail,
                   " on both sides. Give inputs for which the model computes numbers.",
                   blame_random_integers(divergence->random_integers));
  return str_cat("The tensor ", tensor, " diverges",
                 divergence->pass.empty() ? "" : ", first after pass " + quote(divergence->pass), ": ",
                 divergence->detail, ".", blame_random_integers(divergence->random_integers),
                 keep_in_float32.empty()
                     ? ""
                     : str_cat("\nIt passes if ", plural(std::ssize(keep_in_float32), "op"),
                               keep_in_float32.size() == 1 ? " stays" : " stay",
                               " in float32, with the option\n  fp16SkipOps=", join(keep_in_float32, ",")));
}

Verification verify(const Model& model, const std::string& device_name, const Options& options,
                    const VerifyRequest& request) {
  check_options(options);
  if (options.batches_per_step != 1)
    throw InputError({.what = "verify compares one batch", .fix = "leave batchesPerStep at 1"});
  const std::shared_ptr<Device> device = open_device(device_name);
  if (request.reference) return verify_with_reference(model, device, options, request);
  if (request.suggest && (options.precision != Precision::kFloat16 || !dynamic_cast<const GraphDevice*>(device.get())))
    throw InputError({.what = "a suggestion is about tilecheck's own lowering to float16",
                      .fix = "use --precision fp16, on the device ipu-model or cpu"});
  FreeIntegers wide, small{.are_zero_or_one = true};
  Verification result = verify_on(model, device, options, request, wide);
  if (result.divergence && !wide.names.empty() && verify_on(model, device, options, request, small).passed())
    result.divergence->random_integers.assign(wide.names.begin(), wide.names.end());
  if (!request.suggest || result.passed()) return result;
  result.keep_in_float32 = suggest_float32_ops(model, device, options, request);
  if (result.keep_in_float32.empty()) result.warnings.emplace_back("it fails even if every op stays in float32");
  return result;
}

}  // namespace tilecheck
