#include "model/unfuse.h"

#include "graph/ops/quantised_form.h"
#include "model/emitter.h"

namespace tilecheck {
namespace {

using Kind = Activation::Kind;

bool is_too_new(const OpDef& def, int opset) { return def.compose && def.domain.empty() && def.since > opset; }

Value* emit_gelu(Emitter& emit, Value* x, bool approximate) {
  const OpDef& def = require_op_def("Gelu");
  const Node gelu{{.attributes = {{"approximate", approximate ? "tanh" : "none"}}}, {x}};
  return is_too_new(def, emit.opset()) ? def.compose(gelu, emit)[0] : emit.add(def, gelu.inputs, gelu.attributes);
}

Value* emit_activation(Emitter& emit, Value* x, const Activation& activation) {
  if (activation.kind == Kind::kGelu || activation.kind == Kind::kGeluTanh)
    return emit_gelu(emit, x, activation.kind == Kind::kGeluTanh);
  if (activation.kind == Kind::kLeakyRelu) return emit.op("LeakyRelu", {x}, {{"alpha", activation.alpha}});
  if (activation.kind != Kind::kClip) return emit.op(activation.op_type(), {x});
  if (emit.opset() < 11) return emit.op("Clip", {x}, {{"min", activation.alpha}, {"max", activation.beta}});
  return emit.op("Clip",
                 {x, emit.scalar(x->type.dtype, activation.alpha), emit.scalar(x->type.dtype, activation.beta)});
}

void expand_quantised_forms(Graph& graph) {
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    Node& node = *next++;
    if (!is(node, kQuantisedForm)) continue;
    graph.supersede(*node.outputs[0], add_quantised_parts(node, node.inputs, graph, &node));
    graph.remove(node);
  }
}

}  // namespace

void expand_fused_ops(Graph& graph) {
  expand_quantised_forms(graph);
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    const Node& node = *next++;
    if (!node.understood()) continue;
    const bool has_fused_bias = node.has_input(2) && has_role(node, 2, &InputRoles::fused);
    const bool too_new = is_too_new(*node.def, graph.opset);
    if (!node.activation && !has_fused_bias && !too_new) continue;
    Emitter emit(graph, node);
    Value* result = nullptr;
    if (too_new) {
      result = node.def->compose(node, emit)[0];
    } else if (has_fused_bias) {
      result = emit.op("Add", {emit.add(*node.def, {node.inputs[0], node.inputs[1]}, node.attributes), node.inputs[2]});
    } else {
      result = emit.add(*node.def, node.inputs, node.attributes);
    }
    if (node.activation) result = emit_activation(emit, result, node.activation);
    graph.supersede(*node.outputs[0], *result);
    graph.remove(*node.position);
  }
}

}  // namespace tilecheck
