#include "graph/ops/quantised_form.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck {
namespace {

Value& add_part(const NodeInfo& form, const std::string& type, NodeInfo part, std::vector<Value*> inputs, Graph& graph,
                const Node* before) {
  while (!inputs.empty() && inputs.back() == nullptr) inputs.pop_back();
  part.name = str_cat(form.name, "/", type);
  part.type = type;
  part.def = find_op_def("", type, form.opset);
  part.opset = form.opset;
  part.sources = form.sources;
  part.module = form.module;
  const std::string name = part.name;
  Node& node = graph.add_node(std::move(part), std::move(inputs), {name}, before);
  node.outputs[0]->type = infer_types(node)[0];
  return *node.outputs[0];
}

const Node& main_part(const Graph& parts, const Node& form) {
  return *std::ranges::find(parts.nodes(), form.type, &Node::type);
}

// Each piece of the work reads the scales of what it reads of the operand.
InputAccess scale_access(const Node& form, std::size_t operand, const InputAccess& of_operand, const Shape& scale) {
  InputAccess access = follow(std::vector(scale.size(), -1));
  if (form.input(scale_input(operand)).elements() == 1 || of_operand.dims.empty()) return access;
  const int axis = form.axis(form.integer(operand_attribute(operand, "axis"), 1), of_operand.dims.size());
  const std::int64_t block = form.integer(operand_attribute(operand, "block_size"), 0);
  if (block == 0 && scale.size() == 1) access.dims = {of_operand.dims[axis]};
  if (block == 0 || scale.size() != of_operand.dims.size()) return access;
  access.dims = of_operand.dims;
  if (access.dims[axis].is_direct())
    access.dims[axis].divisor = block;
  else
    access.dims[axis] = {};
  return access;
}

IterationSpace quantised_space(const Node& form) {
  const Graph parts = quantised_parts(form);
  const Node& main = main_part(parts, form);
  IterationSpace space = main.def->space(main);
  space.inputs.resize(form.inputs.size());
  for (std::size_t i = kQuantisedOperands; i < form.inputs.size(); ++i) {
    if (!form.has_input(i)) continue;
    const std::size_t operand = (i - kQuantisedOperands) / 2;
    space.inputs[i] = operand == kQuantisedResult ? follow(std::vector(form.shape(i).size(), -1))
                                                  : scale_access(form, operand, space.inputs[operand], form.shape(i));
  }
  return space;
}

// A product's scales apply to its sums, and not to each operand.
OpCost quantised_cost(const Node& form) {
  const Graph parts = quantised_parts(form);
  OpCost total;
  for (const Node& part : parts.nodes()) {
    if (is(form, kMultiplies) && is(part, kDequantises)) continue;
    const OpCost cost = part.def->cost(part);
    total.flops += cost.flops;
    total.macs += cost.macs;
  }
  return total;
}

Parameters quantised_sizes(const Node& form) {
  const Graph parts = quantised_parts(form);
  const Node& main = main_part(parts, form);
  if (main.def->sizes) return main.def->sizes(main);
  Parameters parameters;
  for (const auto& [name, attribute] : main.attributes) parameters[name] = attribute_text(attribute);
  return parameters;
}

OpDef quantised_form(const std::string& type, unsigned traits = 0) {
  return {.name = type,
          .domain = kOwnDomain,
          .min_inputs = 1,
          .max_inputs = kQuantisedFormInputs,
          .traits = traits | kQuantisedForm | kKeepsPrecision | kNeverFolded,
          .infer = [](const Node& form) { return Types{quantised_parts(form).outputs()[0].value->type}; },
          .cost = quantised_cost,
          .space = quantised_space,
          .sizes = quantised_sizes,
          .kernel = kQuantisedFormKernel};
}

const OpFamily kQuantisedForms("quantised forms", {
                                                      quantised_form("MatMul", kMultiplies | kTakesActivation),
                                                      quantised_form("Gemm", kMultiplies | kTakesActivation),
                                                      quantised_form("Conv", kMultiplies | kTakesActivation),
                                                      quantised_form("ConvTranspose", kMultiplies | kTakesActivation),
                                                      quantised_form("Add"),
                                                      quantised_form("Mul"),
                                                      quantised_form("Sigmoid"),
                                                      quantised_form("Softmax"),
                                                      quantised_form("MaxPool"),
                                                      quantised_form("AveragePool"),
                                                      quantised_form("GlobalAveragePool"),
                                                  });

}  // namespace

std::string operand_attribute(std::size_t operand, std::string_view attribute) {
  return str_cat("operand", operand, "_", attribute);
}

Value& add_quantised_parts(const NodeInfo& form, const std::vector<Value*>& inputs, Graph& graph, const Node* before) {
  const auto input = [&](std::size_t i) { return i < inputs.size() ? inputs[i] : nullptr; };
  const auto with_scale = [&](Value* values, std::size_t operand) {
    return std::vector{values, input(scale_input(operand)), input(scale_input(operand) + 1)};
  };
  NodeInfo main{.attributes = form.attributes, .activation = form.activation};
  std::vector<Value*> operands;
  for (std::size_t i = 0; i < kQuantisedOperands; ++i) {
    NodeInfo dequantiser;
    for (const char* name : kDequantiserAttributes)
      if (auto held = main.attributes.extract(operand_attribute(i, name))) dequantiser.attributes[name] = held.mapped();
    operands.push_back(input(scale_input(i)) == nullptr
                           ? input(i)
                           : &add_part(form, "DequantizeLinear", dequantiser, with_scale(input(i), i), graph, before));
  }
  Value& result = add_part(form, form.type, main, operands, graph, before);
  if (input(scale_input(kQuantisedResult)) == nullptr) return result;
  return add_part(form, "QuantizeLinear", {}, with_scale(&result, kQuantisedResult), graph, before);
}

Graph quantised_parts(const Node& form) {
  Graph parts;
  parts.opset = form.opset;
  std::vector<Value*> inputs;
  for (const Value* outer : form.inputs)
    inputs.push_back(outer == nullptr  ? nullptr
                     : outer->constant ? &parts.add_weight(outer->name, outer->constant)
                                       : &parts.add_input(outer->name, outer->type));
  parts.add_output("result", add_quantised_parts(form, inputs, parts, nullptr));
  return parts;
}

}  // namespace tilecheck
