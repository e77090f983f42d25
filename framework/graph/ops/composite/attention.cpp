// ONNX's Attention and its kin.
#include <cmath>

#include "graph/ops/composite/attention_parts.h"

namespace tilecheck {
namespace {

// A mask that is shorter than the keys hides the rest.
Value* mask_for_all_keys(const Node& node, Composer& emit, std::int64_t keys) {
  Value* const mask = node.inputs[3];
  TensorType rest = mask->type;
  if (rest.rank() == 0 || rest.shape.back() >= keys || (rest.shape.back() == 1 && node.opset < 24)) return mask;
  rest.shape.back() = keys - rest.shape.back();
  return emit.concat({mask, emit.filled(rest, rest.dtype == DataType::kBool ? 0 : -INFINITY)}, -1);
}

Values attention(const Node& node, Composer& emit) {
  enum Input : std::size_t { kQueries, kKeys, kValues, kMask, kPastKeys, kPastValues, kLengths };
  node.require(node.has_input(kPastKeys) == node.has_input(kPastValues), "needs both past keys and past values");
  const auto heads_of = [&](Input input, const char* count) {
    return split_heads(node, emit, node.inputs[input], node.integer(count, 0));
  };
  const std::int64_t shown = node.has_output(3) ? node.integer("qk_matmul_output_mode", 0) : 0;
  node.require(shown >= 0 && shown <= 3, "qk_matmul_output_mode must be from 0 to 3");
  Attending a{.queries = heads_of(kQueries, "q_num_heads"),
              .keys = emit.concat({optional_input(node, kPastKeys), heads_of(kKeys, "kv_num_heads")}, 2),
              .values = emit.concat({optional_input(node, kPastValues), heads_of(kValues, "kv_num_heads")}, 2),
              .scale = node.real("scale", 0),
              .softcap = node.real("softcap", 0),
              .softmax_type = data_type_attribute(node, "softmax_precision", node.input(kQueries).dtype),
              .masks_with_infinity = shown == 2};
  const std::int64_t keys = a.keys->type.shape[2];
  if (node.integer("is_causal", 0) != 0) a.causal_past = node.has_input(kPastKeys) ? node.shape(kPastKeys)[2] : 0;
  if (node.has_input(kMask) && node.input(kMask).dtype == DataType::kBool) {
    a.allowed = mask_for_all_keys(node, emit, keys);
  } else if (node.has_input(kMask)) {
    a.biases = {mask_for_all_keys(node, emit, keys)};
  }
  if (node.has_input(kLengths)) {
    Value* unpadded = keys_before(emit, node.inputs[kLengths], keys);
    a.allowed = a.allowed == nullptr ? unpadded : emit.op("And", {a.allowed, unpadded});
  }
  const Attended steps = attend(node, emit, a);
  return {node.input(kQueries).rank() == 4 ? steps.result : merge_heads(emit, steps.result), a.keys, a.values,
          Values{steps.products, steps.capped, steps.masked, steps.weights}[shown]};
}

Values rotary_embedding(const Node& node, Composer& emit) {
  Value* heads = split_heads(node, emit, node.inputs[0], node.integer("num_heads", 0));
  const std::int64_t given = node.integer("rotary_embedding_dim", 0),
                     rotated = given > 0 ? given : heads->type.shape[3];
  node.require(rotated % 2 == 0, "the rotated size must be even");
  const auto angles = [&](std::size_t input) {
    node.require(node.input(input).rank() > 0 && node.shape(input).back() >= rotated / 2, "the tables are too narrow");
    Value* table = node.has_input(3) ? emit.op("Gather", {node.inputs[input], node.inputs[3]}) : node.inputs[input];
    return emit.slice(table, -1, 0, rotated / 2);
  };
  Value *const cosines = angles(1), *const sines = angles(2);
  Value* result = rotate_heads(node, emit, heads, cosines, sines, node.integer("interleaved", 0) != 0);
  return {node.input(0).rank() == 4 ? result : merge_heads(emit, result)};
}

Values tensor_scatter(const Node& node, Composer& emit) {
  const bool wraps = node.choice("mode", {"linear", "circular"}) == "circular";
  return {write_into_cache(node, emit, node.inputs[0], node.inputs[1], optional_input(node, 2),
                           node.axis(node.integer("axis", -2), node.shape(0).size()),
                           wraps ? AtTheEnd::kWrapRound : AtTheEnd::kFail)};
}

// A depthwise convolution over the input and, before it, the end of the last one.
Values causal_convolution(const Node& node, Composer& emit) {
  const Shape &input = node.shape(0), &weights = node.shape(1);
  node.require_supported(node.integer("ndim", 1) == 1, "only one dimension is supported");
  node.require(input.size() == 3 && weights.size() == 3 && weights[2] > 0,
               "needs [batch, channels, length] and [channels, 1, k]");
  const TensorType state{node.input(0).dtype, {input[0], input[1], weights[2] - 1}};
  node.require(!node.has_input(3) || node.input(3) == state, "the past state must be [batch, channels, k - 1]");
  Value* all = emit.concat({node.has_input(3) ? node.inputs[3] : emit.filled(state, 0), node.inputs[0]}, 2);
  Value* result = emit.op("Conv", {all, node.inputs[1], optional_input(node, 2)}, {{"group", input[1]}});
  if (node.choice("activation", {"none", "silu", "swish"}) != "none")
    result = emit.op("Mul", {result, emit.op("Sigmoid", {result})});
  return {result, emit.slice(all, 2, input[2], INT64_MAX)};
}

const OpFamily kAttentionOps("attention",
                             {
                                 {.name = "Attention",
                                  .attributes = {"is_causal", "kv_num_heads", "q_num_heads", "qk_matmul_output_mode",
                                                 "scale", "softcap", "softmax_precision"},
                                  .since = 23,
                                  .min_inputs = 3,
                                  .max_inputs = 7,
                                  .traits = kMultiplies,
                                  .compose = attention},
                                 {.name = "RotaryEmbedding",
                                  .attributes = {"interleaved", "num_heads", "rotary_embedding_dim"},
                                  .since = 23,
                                  .min_inputs = 3,
                                  .max_inputs = 4,
                                  .compose = rotary_embedding},
                                 {.name = "TensorScatter",
                                  .attributes = {"axis", "mode"},
                                  .since = 24,
                                  .min_inputs = 2,
                                  .max_inputs = 3,
                                  .compose = tensor_scatter},
                                 {.name = "CausalConvWithState",
                                  .attributes = {"activation", "ndim"},
                                  .since = 27,
                                  .min_inputs = 2,
                                  .max_inputs = 4,
                                  .traits = kMultiplies,
                                  .compose = causal_convolution,
                                  .also_in = {kOnnxRuntimeDomain}},
                             });

}  // namespace
}  // namespace tilecheck
