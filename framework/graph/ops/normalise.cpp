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

// For opsets that lack the op.
Values compose_norm(const Node& node, Composer& emit, bool centre) {
  const DimRange dims = trailing_dims(node);
  Shape axes(dims.end - dims.begin);
  std::iota(axes.begin(), axes.end(), dims.begin);
  Value* x = node.inputs[0];
  if (centre) x = emit.op("Sub", {x, emit.reduce("ReduceMean", x, axes)});
  Value* variance = emit.op("Add", {emit.reduce("ReduceMean", emit.op("Mul", {x, x}), axes),
                                    emit.scalar(x->type.dtype, node.real("epsilon", 1e-5F))});
  Value* normalised = emit.cast(emit.op("Div", {x, emit.op("Sqrt", {variance})}), node.input(1).dtype);
  return {emit.plus(emit.op("Mul", {normalised, node.inputs[1]}), optional_input(node, 2))};
}

Values compose_layer_norm(const Node& node, Composer& emit) { return compose_norm(node, emit, true); }

// ONNX Runtime had it first, under another name and with the inverse of each root as a second result.
OpDef root_mean_square_norm(const char* name, int since, std::size_t outputs) {
  const auto infer = [outputs](const Node& node) {
    Types types = infer_layer_norm(node);
    types[0].dtype = node.input(1).dtype;
    types.resize(outputs);
    return types;
  };
  return {.name = name,
          .attributes = {"axis", "epsilon", "stash_type"},
          .since = since,
          .min_inputs = 2,
          .max_inputs = 2,
          .infer = infer,
          .cost = per_input_element(work::kNormalise / 2),
          .space = layer_norm_space,
          .compose = [](const Node& node, Composer& emit) { return compose_norm(node, emit, false); }};
}

bool learns_statistics(const Node& node) { return node.integer("training_mode", 0) != 0; }

// It normalises by the batch's own statistics, and moves the running ones towards them.
Values compose_training_batch_norm(const Node& node, Composer& emit) {
  infer_per_channel(node, channels(node));
  Value* const x = node.inputs[0];
  Shape others(node.shape(0).size());
  std::iota(others.begin(), others.end(), 0);
  others.erase(others.begin() + 1);
  Value* mean = emit.reduce("ReduceMean", x, others, false);
  Value* centred = emit.op("Sub", {x, emit.unsqueeze(mean, others)});
  Value* variance = emit.reduce("ReduceMean", emit.op("Mul", {centred, centred}), others, false);
  const double momentum = node.real("momentum", 0.9F);
  const auto running = [&](Value* old, Value* now) {
    return emit.op("Add", {emit.times(old, momentum), emit.times(emit.cast(now, old->type.dtype), 1 - momentum)});
  };
  return {emit.op("BatchNormalization", {x, node.inputs[1], node.inputs[2], mean, variance},
                  attributes_named(node, {"epsilon"})),
          node.has_output(1) ? running(node.inputs[3], mean) : nullptr,
          node.has_output(2) ? running(node.inputs[4], variance) : nullptr};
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
        softmax("Hardmax", work::kSimple).with_traits(kExact),
        {.name = "BatchNormalization",
         .attributes = {"epsilon", "is_test", "momentum", "spatial", "training_mode"},
         .min_inputs = 5,
         .max_inputs = 5,
         .traits = kElementwise | kTakesActivation,
         .infer = infer_batch_norm,
         .cost = per_input_element(work::kNormalise),
         .space = statistics_space,
         .compose = compose_training_batch_norm,
         .is_training = learns_statistics},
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
        root_mean_square_norm("RMSNormalization", 23, 1),
        root_mean_square_norm("SimplifiedLayerNormalization", 1, 2),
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
