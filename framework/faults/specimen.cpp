#include "faults/specimen.h"

#include <algorithm>

#include "kernels/interpreter.h"
#include "model/onnx_import.h"
#include "report/ops.h"
#include "session/batches.h"
#include "session/test_inputs.h"

namespace tilecheck::faults {
namespace {

std::vector<Tensor> in_order_of(const Graph& graph, const Tensors& inputs) {
  std::vector<Tensor> ordered;
  for (const Value* input : graph.inputs()) ordered.push_back(inputs.at(input->name));
  return ordered;
}

}  // namespace

std::vector<Tensor> Specimen::inputs_in_order() const { return in_order_of(*graph, source.inputs); }

Case Loader::read(const Model& model, Tensors inputs) const {
  ImportOptions settings{.dims = options_.dims,
                         .shapes = options_.shapes,
                         .custom_ops = extensions_.ops(),
                         .initializers = options_.initializers,
                         .bounds = options_.bounds};
  for (const Anchor& anchor : options_.anchors) settings.extra_outputs.push_back(anchor.tensor);
  const Imported imported = import_onnx(model, settings);
  if (imported.empty_binding) throw InputError(*imported.empty_binding);
  const IntegerLimits limits = integer_limits(imported.graph);
  std::vector<TensorInfo> expected;
  for (const Value* input : imported.graph.inputs()) {
    expected.push_back({input->name, input->type});
    if (!inputs.contains(input->name)) inputs[input->name] = test_input(input->name, input->type, limits);
  }
  check_inputs(expected, inputs);

  Case result = read_case(model);
  for (const auto& [name, type] : expected) result.inputs[name] = inputs.at(name);
  for (const auto& [name, tensor] : options_.initializers) result.weights[name] = tensor;
  result.outputs.clear();
  for (const Output& output : imported.graph.outputs()) result.outputs.push_back(output.name);
  return result;
}

Graph Loader::import_case(const Case& source, Names extra_outputs) const {
  return import_onnx(write_case(source), {.extra_outputs = std::move(extra_outputs),
                                          .custom_ops = extensions_.ops(),
                                          .bounds = options_for(source, {.bounds = options_.bounds}).bounds})
      .graph;
}

Specimen Loader::load(Case source) const {
  auto graph = std::make_shared<const Graph>(import_case(source, {}));
  DeclaredTypes types;
  for (const auto& [name, value] : graph->outputs()) {
    types[name] = value->type;
    if (value->is_bounded) std::ranges::fill(types[name].shape, -1);
  }
  Model model = write_case(source, types);
  return {std::move(source), std::move(model), std::move(graph)};
}

TrueValues Loader::true_values(const Case& source) const {
  Names computed;
  for (const Op& op : source.ops) computed.insert(computed.end(), op.outputs.begin(), op.outputs.end());
  std::erase(computed, "");
  const Graph graph = import_case(source, computed);
  const std::vector<Tensor> tensors = Interpreter(graph).run(in_order_of(graph, source.inputs));
  TrueValues values;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const auto& [name, value] = graph.outputs()[i];
    values.tensors[name] = tensors[i];
    if (value->constant) values.constant.insert(name);
  }
  return values;
}

Options options_for(const Case& source, Options options) {
  options.dims.clear();
  options.shapes.clear();
  options.anchors.clear();
  options.initializers.clear();
  if (options.bounds.empty() && options.fp16_skip_ops.empty() && options.ipu_of_ops.empty()) return options;
  const std::set<std::string> names = names_in(source);
  const auto names_no_op = [&](const std::string& glob) {
    return std::ranges::none_of(
        source.ops, [&](const Op& op) { return name_matches(glob, op.name.empty() ? op.outputs.front() : op.name); });
  };
  std::erase_if(options.bounds, [&](const auto& bound) { return !names.contains(bound.first); });
  std::erase_if(options.ipu_of_ops, [&](const auto& placement) { return names_no_op(placement.first); });
  std::erase_if(options.fp16_skip_ops, names_no_op);
  return options;
}

}  // namespace tilecheck::faults
