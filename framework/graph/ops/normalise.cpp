#include "graph/ops/normalise.h"

#include <numeric>

#include "core/elements.h"
#include "core/work.h"

namespace tilecheck {

DimRange softmax_dims(const Node& node) {
  const int rank = node.input(0).rank();
  const int axis = node.axis(node.integer("axis", node.opset >= 13 || rank == 1 ? -1 : 1), rank);
  return {axis, node.opset >= 13 ? axis + 1 : rank};
}

namespace {

// A longer row is cut between tiles, which then share only its statistics. That small exchange is not modelled.
constexpr std::int64_t kLongestRowKeptWhole = 8192;

IterationSpace whole_over(const Node& node, DimRange dims) {
  if (product(std::span(node.shape(0)).subspan(dims.begin, dims.end - dims.begin)) > kLongestRowKeptWhole)
    return aligned_space(node);
  std::vector<int> whole(dims.end - dims.begin);
  std::iota(whole.begin(), whole.end(), dims.begin);
  return aligned_space(node, whole);
}

// For an op whose other inputs have one element for each channel.
IterationSpace per_channel(const Node& node, DimRange whole) {
  IterationSpace space = whole_over(node, whole);
  for (std::size_t i = 1; i < node.inputs.size(); ++i)
    space.inputs[i] = follow({node.shape(i)[0] == node.shape(0)[1] ? 1 : -1});
  return space;
}

OpDef softmax(const char* name, std::int64_t flops) {
  return {.name = name,
          .attributes = {"axis"},
          .infer =
              [](const Node& node) {
                require_floating(node);
                softmax_dims(node);
                return same_as_input(node);
              },
          .cost = per_input_element(flops),
          .space = [](const Node& node) { return whole_over(node, softmax_dims(node)); }};
}

Types infer_per_channel(const Node& node, std::int64_t size) {
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    require_floating(node, i);
    node.require(node.shape(i) == Shape{size}, "each parameter must have one element for each channel");
  }
  return same_as_input(node);
}

std::int64_t channels(const Node& node) {
  require_floating(node);
  node.require(node.input(0).rank() >= 2, "needs [N, C, ...]");
  return node.shape(0)[1];
}

Types infer_batch_norm(const Node& node) {
  if (node.integer("training_mode", 0) != 0 || node.outputs.size() > 1 ||
      (node.opset < 7 && node.integer("is_test", 0) == 0))
    node.unsupported("training mode is not supported", "export the model in evaluation mode");
  return infer_per_channel(node, channels(node));
}

Types infer_group_norm(const Node& node) {
  const std::int64_t groups = node.integer("num_groups");
  node.require(groups > 0 && channels(node) % groups == 0, "num_groups must divide the channels");
  return infer_per_channel(node, node.opset >= 21 ? channels(node) : groups);
}

// Statistics are sums, so a tile can take any part of a group; only they are exchanged, which is not modelled.
IterationSpace statistics_space(const Node& node) { return per_channel(node, {}); }

DimRange trailing_dims(const Node& node) {
  return {node.axis(node.integer("axis", -1), node.shape(0).size()), node.input(0).rank()};
}

Types infer_layer_norm(const Node& node) {
  require_floating(node);
  require_floating(node, 1);
  require_broadcasts_to(node, 1, node.shape(0));
  require_broadcasts_to(node, 2, node.shape(0));
  TensorType statistics{data_type_attribute(node, "stash_type", DataType::kFloat32), node.shape(0)};
  std::fill(statistics.shape.begin() + trailing_dims(node).begin, statistics.shape.end(), 1);
  return {node.input(0), statistics, statistics};
}

IterationSpace layer_norm_space(const Node& node) { return whole_over(node, trailing_dims(node)); }

// For opsets that lack the op, whose ReduceMean takes its axes as an attribute.
std::vector<Value*> compose_layer_norm(const Node& node, Composer& emit) {
  Value* const x = node.inputs[0];
  const DimRange dims = trailing_dims(node);
  Shape axes(dims.end - dims.begin);
  std::iota(axes.begin(), axes.end(), dims.begin);
  const auto mean = [&](Value* value) { return emit.op("ReduceMean", {value}, {{"axes", axes}}); };
  Value* centred = emit.op("Sub", {x, mean(x)});
  Value* variance = emit.op(
      "Add", {mean(emit.op("Mul", {centred, centred})), emit.scalar(x->type.dtype, node.real("epsilon", 1e-5F))});
  Value* scaled = emit.op("Mul", {emit.op("Div", {centred, emit.op("Sqrt", {variance})}), node.inputs[1]});
  return {node.has_input(2) ? emit.op("Add", {scaled, node.inputs[2]}) : scaled};
}

Types infer_lrn(const Node& node) {
  channels(node);
  node.require(node.integer("size") > 0 && node.integer("size") < (1 << 16), "size is out of range");
  return same_as_input(node);
}

IterationSpace lrn_space(const Node& node) {
  IterationSpace space = aligned_space(node);
  space.inputs[0].dims[1] = {.axis = 1, .shift = -(node.integer("size") - 1) / 2, .window = node.integer("size")};
  return space;
}

int lp_axis(const Node& node) { return node.axis(node.integer("axis", -1), node.shape(0).size()); }

Types infer_lp_norm(const Node& node) {
  require_floating(node);
  lp_axis(node);
  node.require(node.integer("p", 2) == 1 || node.integer("p", 2) == 2, "p must be 1 or 2");
  return same_as_input(node);
}

const OpFamily kNormaliseOps(
    "normalise",
    {
        softmax("Softmax", work::kSoftmax),
        softmax("LogSoftmax", work::kLogSoftmax),
        softmax("Hardmax", work::kSimple),
        {.name = "BatchNormalization",
         .attributes = {"epsilon", "is_test", "momentum", "spatial", "training_mode"},
         .min_inputs = 5,
         .max_inputs = 5,
         .traits = kElementwise | kTakesActivation,
         .infer = infer_batch_norm,
         .cost = per_input_element(work::kNormalise),
         .space = statistics_space},
        {.name = "InstanceNormalization",
         .attributes = {"epsilon"},
         .min_inputs = 3,
         .max_inputs = 3,
         .infer = [](const Node& node) { return infer_per_channel(node, channels(node)); },
         .cost = per_input_element(work::kNormalise),
         .space = statistics_space},
        {.name = "GroupNormalization",
         .attributes = {"epsilon", "num_groups", "stash_type"},
         .min_inputs = 3,
         .max_inputs = 3,
         .infer = infer_group_norm,
         .cost = per_input_element(work::kNormalise),
         .space = statistics_space},
        {.name = "LayerNormalization",
         .attributes = {"axis", "epsilon", "stash_type"},
         .since = 17,
         .min_inputs = 2,
         .max_inputs = 3,
         .infer = infer_layer_norm,
         .cost = per_input_element(work::kNormalise),
         .space = layer_norm_space,
         .compose = compose_layer_norm},
        {.name = "RMSNormalization",
         .attributes = {"axis", "epsilon", "stash_type"},
         .since = 23,
         .min_inputs = 2,
         .max_inputs = 2,
         .infer = [](const Node& node) { return Types{{node.input(1).dtype, infer_layer_norm(node)[0].shape}}; },
         .cost = per_input_element(work::kNormalise / 2),
         .space = layer_norm_space},
        {.name = "LRN",
         .attributes = {"alpha", "beta", "bias", "size"},
         .infer = infer_lrn,
         .cost =
             [](const Node& node) { return per_input_element(2 * node.integer("size") + work::kTranscendental)(node); },
         .space = lrn_space},
        {.name = "LpNormalization",
         .attributes = {"axis", "p"},
         .infer = infer_lp_norm,
         .cost = per_input_element(3),
         .space = [](const Node& node) { return aligned_space(node, {lp_axis(node)}); }},
    });

}  // namespace
}  // namespace tilecheck
