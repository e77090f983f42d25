// The losses of classification. Scores are [N, classes, more...], and labels [N, more...].
#include "graph/op_def.h"

namespace tilecheck {
namespace {

Value* negative_log_likelihood(const Node& node, Composer& emit, Value* log_chances) {
  const std::string reduction = node.choice("reduction", {"mean", "sum", "none"});
  require_floating(node);
  require_integers(node, 1);
  const DataType dtype = node.input(0).dtype;
  Value *labels = node.inputs[1], *ignored = nullptr;
  // What is ignored may be no class, and its score may be infinite.
  const auto zero_if_ignored = [&](Value* value) {
    return ignored == nullptr ? value : emit.op("Where", {ignored, emit.scalar(value->type.dtype, 0), value});
  };
  if (node.has("ignore_index")) {
    labels = emit.cast(labels, DataType::kInt64);
    ignored = emit.op("Equal", {labels, emit.constant(make_constant(integer_scalar(node.integer("ignore_index"))))});
    labels = zero_if_ignored(labels);
  }
  Value* picked = emit.op("GatherElements", {log_chances, emit.unsqueeze(labels, {1})}, {{"axis", 1}});
  Value* losses = zero_if_ignored(emit.op("Neg", {emit.reshape(picked, node.shape(1))}));
  Value* weights = nullptr;
  if (node.has_input(2)) {
    weights = zero_if_ignored(emit.op("Gather", {node.inputs[2], labels}));
    losses = emit.op("Mul", {losses, weights});
  }
  if (reduction == "none") return losses;
  if (reduction == "sum") return emit.reduce("ReduceSum", losses, {}, false);
  if (weights == nullptr && ignored == nullptr) return emit.reduce("ReduceMean", losses, {}, false);
  if (weights == nullptr) weights = emit.cast(emit.op("Not", {ignored}), dtype);
  return emit.op("Div", {emit.reduce("ReduceSum", losses, {}, false), emit.reduce("ReduceSum", weights, {}, false)});
}

void check_labels(const Node& node) {
  Shape expected = node.shape(0);
  node.require(expected.size() >= 2, "the scores must be [N, classes, ...]");
  expected.erase(expected.begin() + 1);
  node.require(node.shape(1) == expected, "needs one label for each row of scores");
  node.require(!node.has_input(2) || node.shape(2) == Shape{node.shape(0)[1]}, "needs one weight for each class");
}

Values likelihood_loss(const Node& node, Composer& emit) {
  check_labels(node);
  return {negative_log_likelihood(node, emit, node.inputs[0])};
}

Values cross_entropy_loss(const Node& node, Composer& emit) {
  check_labels(node);
  Value* log_chances = emit.softmax("LogSoftmax", node.inputs[0], 1);
  return {negative_log_likelihood(node, emit, log_chances), log_chances};
}

OpDef loss(const char* name, Values (*compose)(const Node&, Composer&)) {
  return {.name = name,
          .attributes = {"ignore_index", "reduction"},
          .since = 12,
          .min_inputs = 2,
          .max_inputs = 3,
          .compose = compose};
}

const OpFamily kLossOps("loss", {loss("NegativeLogLikelihoodLoss", likelihood_loss),
                                 loss("SoftmaxCrossEntropyLoss", cross_entropy_loss)});

}  // namespace
}  // namespace tilecheck
