// Passes that move an op's work into the op before it.
#include <cmath>

#include "core/text.h"
#include "kernels/arithmetic.h"
#include "passes/passes.h"

namespace tilecheck {
namespace {

constexpr int kOldestOpsetWithBroadcasting = 7;

// The op that makes a value, if its only user may be merged into it.
Node* fusable_producer(const Value* value) {
  Node* producer = value->producer;
  const bool fusable = producer != nullptr && producer->understood() && value->has_one_use() && !producer->activation &&
                       is_floating(value->type.dtype);
  return fusable ? producer : nullptr;
}

std::string fused(const Node& user, const Node& producer) {
  return str_cat("fused ", user.describe(), " into ", quote(producer.name));
}

Array wide(const ConstantPtr& constant) { return Array::from(constant->get()).as(DataType::kFloat64); }

// Whether a constant has one element for each index of an axis of `result`, and lines up with it.
bool runs_along(const Value& constant, const Shape& result, int axis) {
  const int own = axis - static_cast<int>(result.size()) + constant.type.rank();
  return constant.is_weight() && constant.type.shape.size() <= result.size() && own >= 0 &&
         constant.type.shape[own] == result[axis] && constant.type.elements() == result[axis];
}

void fold_into_weights(Graph& graph, Node& conv, const Node& norm, int channel_dim) {
  std::vector<ConstantPtr> from;  // Scale, shift, mean, variance; then the weights and any bias.
  for (std::size_t i = 1; i < 5; ++i) from.push_back(norm.inputs[i]->constant);
  const auto factor = [from, epsilon = norm.real("epsilon", 1e-5F)] {
    return times(mapped(wide(from[3]), [epsilon](double variance) { return 1 / std::sqrt(variance + epsilon); }),
                 wide(from[0]));
  };
  const ConstantPtr weights = conv.inputs[1]->constant, bias = conv.has_input(2) ? conv.inputs[2]->constant : nullptr;
  const DataType dtype = weights->type().dtype;
  const auto new_weights = [=] {
    return times(Array::from(weights->get()), factor().along(channel_dim, weights->type().shape.size()))
        .to_tensor(dtype);
  };
  const auto new_bias = [=] {
    const Array centred = bias ? minus(wide(bias), wide(from[2])) : times(wide(from[2]), -1);
    return plus(times(centred, factor()), wide(from[1])).to_tensor(dtype);
  };
  from.push_back(weights);
  graph.set_input(
      conv, 1,
      &graph.add_weight(conv.inputs[1]->name + "/folded", derive_constant(weights->type(), from, new_weights)));
  from.back() = bias ? bias : from[0];
  graph.set_input(conv, 2,
                  &graph.add_weight(conv.name + "/bias", derive_constant({dtype, norm.shape(1)}, from, new_bias)));
}

}  // namespace

Changes fold_batch_norm(Graph& graph) {
  static const Pattern kPattern("BatchNormalization");
  if (!may_match(graph, kPattern)) return {};
  Changes changes;
  for_each_node(graph, [&](Node& norm) {
    Node* conv = match(kPattern, norm) ? fusable_producer(norm.inputs[0]) : nullptr;
    if (conv == nullptr || !conv->def->weight_channel_axis || norm.activation) return;
    for (const Node* node : {conv, &norm})
      for (std::size_t i = 1; i < node->inputs.size(); ++i)
        if (!node->inputs[i]->is_weight()) return;
    const int channel_dim = *conv->def->weight_channel_axis;
    if (conv->shape(1)[channel_dim] != norm.shape(1)[0]) return;  // A grouped transposed convolution.
    changes.push_back(fused(norm, *conv));
    fold_into_weights(graph, *conv, norm, channel_dim);
    absorb_user(graph, *norm.inputs[0], norm);
  });
  return changes;
}

Changes fuse_bias(Graph& graph) {
  static const Pattern kSum("Add");
  if (!may_match(graph, kSum)) return {};
  Changes changes;
  for_each_node(graph, [&](Node& add) {
    if (!match(kSum, add) || add.activation || add.opset < kOldestOpsetWithBroadcasting || add.output().rank() == 0)
      return;
    const std::size_t side = add.inputs[0]->is_weight() ? 1 : 0;
    Value &result = *add.inputs[side], &bias = *add.inputs[1 - side];
    Node* producer = fusable_producer(&result);
    if (producer == nullptr || !producer->def->bias_axis || producer->has_input(2) || result.type != add.output())
      return;
    if (producer->inputs[1]->is_bounded) return;  // The bias may be broadcast over fewer columns than it has.
    if (!runs_along(bias, result.type.shape, producer->axis(*producer->def->bias_axis, result.type.shape.size())))
      return;
    changes.push_back(fused(add, *producer));
    const TensorType row{bias.type.dtype, {bias.type.elements()}};
    const auto flatten = [constant = bias.constant, row] { return constant->get().reshaped(row.shape); };
    graph.set_input(*producer, 2,
                    bias.type == row
                        ? &bias
                        : &graph.add_weight(bias.name + "/flat", derive_constant(row, {bias.constant}, flatten)));
    absorb_user(graph, result, add);
  });
  return changes;
}

Changes fuse_activation(Graph& graph) {
  if (!graph.may_hold([](const OpDef& def) { return def.is(kTakesActivation); })) return {};
  Changes changes;
  for_each_node(graph, [&](Node& node) {
    Node* producer = node.def->as_activation ? fusable_producer(node.inputs[0]) : nullptr;
    if (producer == nullptr || !is(*producer, kTakesActivation)) return;
    const Activation activation = node.def->as_activation(node);
    // An activation keeps its bounds as floats.
    if (!activation || (activation.kind == Activation::Kind::kClip && node.output().dtype == DataType::kFloat64))
      return;
    changes.push_back(fused(node, *producer));
    producer->activation = activation;
    absorb_user(graph, *node.inputs[0], node);
  });
  return changes;
}

}  // namespace tilecheck
