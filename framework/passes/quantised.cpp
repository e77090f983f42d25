// Passes for models whose quantisation is spelt out in QuantizeLinear and DequantizeLinear.
#include "core/elements.h"
#include "core/text.h"
#include "graph/ops/quantised_form.h"
#include "model/emitter.h"
#include "passes/passes.h"

namespace tilecheck {
namespace {

bool is_small_integer(DataType type) {
  return !is_floating(type) && type != DataType::kBool && element_bits(type) <= 8;
}

// With float32 on its other side, and nothing that the form could not hold.
bool is_plain(const Node* node, std::string_view type) {
  if (node == nullptr || !node->understood() || !node->domain.empty() || node->type != type) return false;
  const DataType floats = is(*node, kDequantises) ? node->output().dtype : node->input(0).dtype;
  return floats == DataType::kFloat32 && node->input(1).dtype == DataType::kFloat32 && !node->has("output_dtype") &&
         !node->has("precision") && !node->inputs[0]->is_bounded && !node->whole;
}

bool has_one_scale(const Node& node) { return node.input(1).elements() == 1; }
Value* zero_point_of(const Node& node) { return node.has_input(2) ? node.inputs[2] : nullptr; }

const Node* dequantiser_of(const Node& node, std::size_t operand) {
  const Node* producer = node.has_input(operand) ? node.inputs[operand]->producer : nullptr;
  return is_plain(producer, "DequantizeLinear") ? producer : nullptr;
}

Node* only_user(const Node& node) { return node.outputs[0]->has_one_use() ? node.outputs[0]->users[0].node : nullptr; }

Node* quantiser_after(const Node& node) {
  Node* user = only_user(node);
  const bool takes_it = is_plain(user, "QuantizeLinear") && user->inputs[0] == node.outputs[0];
  return takes_it && has_one_scale(*user) && is_small_integer(user->output().dtype) ? user : nullptr;
}

// A product's weights and bias may have a scale for each channel or block.
bool has_quantised_operands(const Node& node) {
  const bool is_product = is(node, kMultiplies);
  for (std::size_t i = 0; i < node.inputs.size() && i < 2; ++i) {
    const Node* dequantiser = dequantiser_of(node, i);
    if (dequantiser == nullptr || !is_small_integer(dequantiser->input(0).dtype)) return false;
    if (!has_one_scale(*dequantiser) && !(is_product && i == 1)) return false;
  }
  return true;
}

// Q(view(DQ(x))), with one scale and zero point on both sides, is view(x).
bool move_view_to_integers(Graph& graph, Node& view) {
  const Node* before = is(view, kView) && view.outputs.size() == 1 ? dequantiser_of(view, 0) : nullptr;
  Node* after = before != nullptr ? quantiser_after(view) : nullptr;
  if (after == nullptr || after->output().dtype != before->input(0).dtype) return false;
  for (std::size_t i = 1; i < view.inputs.size(); ++i)
    if (reads_input(view, i)) return false;
  const auto zero_point = [](const Node& node) { return node.has_input(2) ? node.inputs[2]->scalar() : 0.0; };
  const std::optional<double> scale = before->inputs[1]->scalar();
  constexpr double kLeastScale = 1e-30, kMostScale = 1e30;  // Between these, nothing underflows or overflows.
  if (!scale || !(*scale > kLeastScale && *scale < kMostScale) || scale != after->inputs[1]->scalar() ||
      !zero_point(*before) || zero_point(*before) != zero_point(*after))
    return false;
  std::vector<Value*> inputs = view.inputs;
  inputs[0] = before->inputs[0];
  Node& moved = graph.add_node(view, inputs, {after->outputs[0]->name}, after);
  moved.sources.clear();
  infer_outputs(moved);
  const std::string name = view.name;
  replace_node(graph, *after, *moved.outputs[0]);
  moved.name = name;
  return true;
}

// `last` is the op itself, or the last of the activation and the QuantizeLinear that follow it.
void replace_with_form(Graph& graph, Node& node, const OpDef& def, const Activation& activation, Node& last) {
  NodeInfo info = node;
  info.domain = def.domain;
  info.def = &def;
  info.activation = activation;
  info.sources.clear();
  std::vector<Value*> inputs(kQuantisedFormInputs, nullptr);
  const auto take_scale = [&](const Node& from, std::size_t operand) {
    inputs[scale_input(operand)] = from.inputs[1];
    inputs[scale_input(operand) + 1] = zero_point_of(from);
  };
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Node* dequantiser = dequantiser_of(node, i);
    inputs[i] = dequantiser != nullptr ? dequantiser->inputs[0] : node.inputs[i];
    if (dequantiser == nullptr) continue;
    take_scale(*dequantiser, i);
    for (const char* name : kDequantiserAttributes)
      if (!has_one_scale(*dequantiser) && dequantiser->has(name))
        info.attributes[operand_attribute(i, name)] = dequantiser->integer(name);
  }
  if (last.type == "QuantizeLinear") take_scale(last, kQuantisedResult);
  Node& form = graph.add_node(info, inputs, {last.outputs[0]->name}, &last);
  infer_outputs(form);
  replace_node(graph, last, *form.outputs[0]);
  form.name = info.name;  // The op that had it is gone.
}

}  // namespace

Changes fuse_quantised(Graph& graph) {
  if (!graph.may_hold([](const OpDef& def) { return def.is(kDequantises); })) return {};
  Changes changes;
  // These rewrites remove later nodes too, so the ops to try are listed first. None of those removes another.
  std::vector<Node*> candidates;
  for (Node& node : graph.nodes())
    if (node.understood() && node.domain.empty() && !node.whole && dequantiser_of(node, 0) != nullptr &&
        (is(node, kView) || find_op_def(kOwnDomain, node.type) != nullptr))
      candidates.push_back(&node);
  for (Node* node : candidates) {
    const std::string described = node->describe();
    if (is(*node, kView)) {
      if (move_view_to_integers(graph, *node)) changes.push_back("moved " + described + " to integers");
      continue;
    }
    if (node->outputs.size() != 1 || node->activation || !has_quantised_operands(*node)) continue;
    const Node* user = is(*node, kMultiplies) ? only_user(*node) : nullptr;
    const bool activates = user != nullptr && user->understood() && user->def->as_activation &&
                           user->inputs[0] == node->outputs[0] && user->def->as_activation(*user) &&
                           quantiser_after(*user) != nullptr;
    Node* quantiser = quantiser_after(activates ? *user : *node);
    if (quantiser == nullptr && !is(*node, kMultiplies)) continue;
    replace_with_form(graph, *node, *find_op_def(kOwnDomain, node->type),
                      activates ? user->def->as_activation(*user) : Activation{},
                      quantiser != nullptr ? *quantiser : *node);
    changes.push_back("fused the quantisation of " + described);
  }
  return changes;
}

}  // namespace tilecheck
