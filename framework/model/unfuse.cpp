#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "graph/op_def.h"
#include "model/expansions.h"

namespace tilecheck {
namespace {

using Kind = Activation::Kind;

Value* emit_gelu(Emitter& emit, Value* x, bool approximate) {
  const auto times = [&](Value* a, Value* b) { return emit.op("Mul", {a, b}); };
  const auto number = [&](double value) { return emit.scalar(x->type.dtype, value); };
  Value* curve = nullptr;
  if (approximate) {
    Value* cube = times(x, times(x, x));
    Value* sum = emit.op("Add", {x, times(cube, number(0.044715))});
    curve = emit.op("Tanh", {times(sum, number(std::sqrt(2 / std::numbers::pi)))});
  } else {
    curve = emit.op("Erf", {emit.op("Div", {x, number(std::numbers::sqrt2)})});
  }
  Value* product = times(x, emit.op("Add", {curve, number(1)}));
  return times(product, number(0.5));
}

Value* emit_layer_norm(Emitter& emit, const Node& node) {
  Value* x = node.inputs[0];
  const int axis = node.axis(node.integer("axis", -1), x->type.shape.size());
  Shape axes(x->type.rank() - axis);
  std::iota(axes.begin(), axes.end(), axis);
  const auto mean = [&](Value* value) { return emit.op("ReduceMean", {value}, {{"axes", axes}}); };
  Value* centred = emit.op("Sub", {x, mean(x)});
  Value* variance = emit.op(
      "Add", {mean(emit.op("Mul", {centred, centred})), emit.scalar(x->type.dtype, node.real("epsilon", 1e-5F))});
  Value* scaled = emit.op("Mul", {emit.op("Div", {centred, emit.op("Sqrt", {variance})}), node.inputs[1]});
  return node.has_input(2) ? emit.op("Add", {scaled, node.inputs[2]}) : scaled;
}

Value* emit_activation(Emitter& emit, Value* x, const Activation& activation, int opset) {
  const bool approximate = activation.kind == Kind::kGeluTanh;
  if (activation.op_type() == "Gelu")
    return opset < require_op_def("Gelu").since
               ? emit_gelu(emit, x, approximate)
               : emit.op("Gelu", {x}, {{"approximate", approximate ? "tanh" : "none"}});
  if (activation.kind == Kind::kLeakyRelu) return emit.op("LeakyRelu", {x}, {{"alpha", activation.alpha}});
  if (activation.kind != Kind::kClip) return emit.op(activation.op_type(), {x});
  if (opset < 11) return emit.op("Clip", {x}, {{"min", activation.alpha}, {"max", activation.beta}});
  return emit.op("Clip",
                 {x, emit.scalar(x->type.dtype, activation.alpha), emit.scalar(x->type.dtype, activation.beta)});
}

}  // namespace

void expand_fused_ops(Graph& graph) {
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    const Node& node = *next++;
    if (!node.understood()) continue;
    const bool has_fused_bias = node.type == "MatMul" && node.has_input(2), too_new = node.def->since > graph.opset;
    if (!node.activation && !has_fused_bias && !too_new) continue;
    Emitter emit(graph, node);
    Value* result = nullptr;
    if (too_new) {
      result = node.def->as_activation
                   ? emit_activation(emit, node.inputs[0], node.def->as_activation(node), graph.opset)
                   : emit_layer_norm(emit, node);
    } else if (has_fused_bias) {
      result = emit.op("Add", {emit.op("MatMul", {node.inputs[0], node.inputs[1]}), node.inputs[2]});
    } else {
      result = emit.op(*node.def, node.inputs, node.attributes);
    }
    if (node.activation) result = emit_activation(emit, result, node.activation, graph.opset);
    graph.supersede(*node.outputs[0], *result);
    graph.remove(*node.position);
  }
}

}  // namespace tilecheck
