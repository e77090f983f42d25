#include <tilecheck/session.h>
#include <tilecheck/verify.h>

#include <algorithm>

#include "core/closeness.h"
#include "core/elements.h"
#include "core/format.h"
#include "core/random.h"
#include "core/text.h"
#include "device/graph_device.h"
#include "device/option_checks.h"
#include "session/batches.h"

namespace tilecheck {
namespace {

constexpr Tolerance kNarrowTolerance{.relative = 5e-2, .absolute = 1e-3};

Tensors completed(Tensors inputs, const std::vector<TensorInfo>& expected) {
  for (const auto& [name, type] : expected) inputs.try_emplace(name, Tensor::random(type, stable_hash(name)));
  check_inputs(expected, inputs);
  return inputs;
}

// Compares tensors with the reference ones of the same names, and keeps the first that differs.
struct Comparison {
  const Tensors& reference;
  const VerifyRequest& request;
  bool narrow;
  Verification result{};

  void add(const std::string& name, const Tensor& tensor, const std::string& op) {
    const auto expected = reference.find(name);
    if (result.divergence || expected == reference.end()) return;
    const Tolerance tolerance =
        request.tolerance.value_or(narrow || is_narrow_float(tensor.dtype()) ? kNarrowTolerance : Tolerance{});
    ++result.tensors_compared;
    if (auto detail = difference(tensor, expected->second, {tolerance.relative, tolerance.absolute, true}))
      result.divergence = {.tensor = name, .op = op, .detail = *std::move(detail)};
  }
};

// Shows every tensor that the graph computes, in order, and then its outputs.
void watch(const Graph& graph, const Tensors& inputs,
           const std::function<void(const std::string&, const Tensor&, const std::string&)>& see) {
  std::vector<Tensor> in_order;
  for (const Value* input : graph.inputs()) in_order.push_back(inputs.at(input->name));
  const std::vector<Tensor> outputs =
      Interpreter(graph).run(in_order, [&](const Node& node, double, const std::vector<Array>& results) {
        for (std::size_t i = 0; i < results.size(); ++i)
          see(node.outputs[i]->name, results[i].to_tensor(node.output(i).dtype), node.name);
      });
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (const Output& output = graph.outputs()[i];
        output.value->producer == nullptr || output.value->name != output.name)
      see(output.name, outputs[i], "");
}

bool has_narrow_floats(const Graph& graph) {
  return std::ranges::any_of(graph.values(), [](const Value* value) { return is_narrow_float(value->type.dtype); });
}

// Passes keep a tensor's name only while it keeps its meaning, so tensors of one name must agree at every stage.
Verification verify_passes(const GraphDevice& device, const Model& model, const Options& options,
                           const VerifyRequest& request) {
  std::vector<std::pair<std::string, Graph>> stages;
  const CompiledGraph compiled = device.optimise(
      model, options, [&](const std::string& pass, const Graph& graph) { stages.emplace_back(pass, graph.clone()); });
  std::vector<TensorInfo> expected;
  for (const Value* input : compiled.graph.inputs()) expected.push_back({input->name, input->type});
  const Tensors inputs = completed(request.inputs, expected);
  const ThreadCount threads(options.threads);
  Tensors reference;
  watch(stages.front().second, inputs,
        [&](const std::string& name, const Tensor& tensor, const std::string&) { reference[name] = tensor; });
  const auto compare = [&](const Graph& graph) {
    Comparison comparison{reference, request, has_narrow_floats(graph)};
    watch(graph, inputs, [&](const auto&... seen) { comparison.add(seen...); });
    return comparison.result;
  };
  Verification result = compare(compiled.graph);
  for (std::size_t i = 1; !result.passed() && i < stages.size(); ++i) {
    Verification stage = compare(stages[i].second);
    if (stage.passed()) continue;
    stage.divergence->pass = stages[i].first;
    return stage;
  }
  return result;
}

// The reference device gets the same shapes, and none of the options that change what is computed.
Verification verify_against(const Model& model, const std::shared_ptr<Device>& device, const Options& options,
                            const VerifyRequest& request) {
  Options plain{.dims = options.dims, .shapes = options.shapes, .anchors = options.anchors, .threads = options.threads};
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
  const Tensors inputs = completed(request.inputs, tested.inputs()), expected = reference.run(inputs),
                actual = tested.run(inputs);
  Comparison comparison{expected, request, options.precision == Precision::kFloat16};
  for (const auto& entry : expected)
    comparison.add(entry.first, actual.contains(entry.first) ? actual.at(entry.first) : Tensor(), "");
  return comparison.result;
}

}  // namespace

std::string Verification::message() const {
  if (!divergence) return str_cat(plural(tensors_compared, "tensor"), tensors_compared == 1 ? " agrees." : " agree.");
  return str_cat("The tensor ", quote(divergence->tensor),
                 divergence->op.empty() ? "" : " of op " + quote(divergence->op), " diverges",
                 divergence->pass.empty() ? "" : ", first after pass " + quote(divergence->pass), ": ",
                 divergence->detail, ".");
}

Verification verify(const Model& model, const std::string& device_name, const Options& options,
                    const VerifyRequest& request) {
  check_options(options);
  if (options.batches_per_step != 1)
    throw InputError({.what = "verify compares one batch", .fix = "leave batchesPerStep at 1"});
  const std::shared_ptr<Device> device = open_device(device_name);
  const auto* own = dynamic_cast<const GraphDevice*>(device.get());
  if (own != nullptr && request.against.empty()) return verify_passes(*own, model, options, request);
  Verification result = verify_against(model, device, options, request);
  if (result.passed() || own == nullptr) return result;
  const Verification by_pass = verify_passes(*own, model, options, request);
  return by_pass.passed() ? result : by_pass;
}

}  // namespace tilecheck
