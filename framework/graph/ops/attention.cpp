// Attention and its kin, which are composites: each is defined as the simpler ops that it stands for.
#include <cmath>

#include "graph/op_def.h"

namespace tilecheck {
namespace {

// [batch, sequence, heads * size] as [batch, heads, sequence, size]. One that has rank 4 is so already.
Value* split_heads(const Node& node, Composer& emit, std::size_t input, const char* heads_attribute) {
  const Shape& shape = node.shape(input);
  if (shape.size() == 4) return node.inputs[input];
  node.require(shape.size() == 3, "needs inputs of rank 3 or 4");
  const std::int64_t heads = node.integer(heads_attribute);
  node.require(heads > 0 && shape[2] % heads == 0, "the number of heads must divide the hidden size");
  return emit.op("Transpose", {emit.reshape(node.inputs[input], {shape[0], shape[1], heads, shape[2] / heads})},
                 {{"perm", Shape{0, 2, 1, 3}}});
}

Value* merge_heads(const Node& node, Composer& emit, Value* value) {
  if (node.input(0).rank() == 4) return value;
  const Shape& shape = value->type.shape;
  return emit.reshape(emit.op("Transpose", {value}, {{"perm", Shape{0, 2, 1, 3}}}),
                      {shape[0], shape[2], shape[1] * shape[3]});
}

// Neighbouring query heads share one head of keys and values.
Value* repeat_heads(const Node& node, Composer& emit, Value* value, std::int64_t heads) {
  const Shape& s = value->type.shape;
  node.require(s[1] > 0 && heads % s[1] == 0, "the heads of keys and values must divide those of queries");
  if (s[1] == heads) return value;
  Value* spread = emit.op("Expand", {emit.reshape(value, {s[0], s[1], 1, s[2], s[3]}),
                                     emit.integers({s[0], s[1], heads / s[1], s[2], s[3]})});
  return emit.reshape(spread, {s[0], heads, s[2], s[3]});
}

std::vector<Value*> attention(const Node& node, Composer& emit) {
  const DataType dtype = node.input(0).dtype;
  Value* queries = split_heads(node, emit, 0, "q_num_heads");
  Value* keys = split_heads(node, emit, 1, "kv_num_heads");
  Value* values = split_heads(node, emit, 2, "kv_num_heads");
  if (node.has_input(4)) keys = emit.op("Concat", {node.inputs[4], keys}, {{"axis", 2}});
  if (node.has_input(5)) values = emit.op("Concat", {node.inputs[5], values}, {{"axis", 2}});
  const Shape& q = queries->type.shape;
  const std::int64_t past = node.has_input(4) ? node.shape(4)[2] : 0, total = keys->type.shape[2];

  Value* scaled =
      emit.op("Mul", {queries, emit.scalar(dtype, node.real("scale", 1 / std::sqrt(static_cast<float>(q[3]))))});
  Value* scores = emit.op(
      "MatMul", {scaled, emit.op("Transpose", {repeat_heads(node, emit, keys, q[1])}, {{"perm", Shape{0, 1, 3, 2}}})});
  Value* const raw_scores = scores;
  if (node.real("softcap", 0) != 0) node.unsupported("softcap is not supported", "export with an opset below 23");
  // Finite, so that a row that is masked whole gives numbers.
  Value* const lowest = emit.scalar(dtype, dtype == DataType::kFloat16 ? -3e4 : -1e38);
  if (node.integer("is_causal", 0) != 0) {
    Value* blocked = emit.op("Expand", {lowest, emit.integers({q[2], total})});
    scores = emit.op(
        "Add", {scores, emit.op("Trilu", {blocked, emit.scalar(DataType::kInt64, static_cast<double>(past + 1))})});
  }
  if (node.has_input(3))
    scores = node.input(3).dtype == DataType::kBool ? emit.op("Where", {node.inputs[3], scores, lowest})
                                                    : emit.op("Add", {scores, node.inputs[3]});
  Value* weights = emit.op("Softmax", {scores}, {{"axis", -1}});
  Value* result = merge_heads(node, emit, emit.op("MatMul", {weights, repeat_heads(node, emit, values, q[1])}));
  const std::int64_t shown = node.integer("qk_matmul_output_mode", 0);
  return {result, keys, values, shown == 0 ? raw_scores : shown == 3 ? weights : scores};
}

std::vector<Value*> rotary_embedding(const Node& node, Composer& emit) {
  Value* x = split_heads(node, emit, 0, "num_heads");
  const Shape& shape = x->type.shape;
  const std::int64_t size = shape[3], rotated = node.integer("rotary_embedding_dim", 0) > 0
                                                    ? node.integer("rotary_embedding_dim")
                                                    : size;
  node.require(rotated > 0 && rotated <= size && rotated % 2 == 0,
               "the rotated size must be even, and at most that of a head");
  const bool interleaved = node.integer("interleaved", 0) != 0;
  const auto slice = [&](Value* value, std::int64_t begin, std::int64_t end, std::int64_t step = 1) {
    return emit.op("Slice",
                   {value, emit.integers({begin}), emit.integers({end}), emit.integers({-1}), emit.integers({step})});
  };
  const auto angles = [&](std::size_t input) {
    Value* table = node.has_input(3) ? emit.op("Gather", {node.inputs[input], node.inputs[3]}) : node.inputs[input];
    return emit.op("Unsqueeze", {slice(table, 0, rotated / 2), emit.integers({1})});
  };
  Value *cosines = angles(1), *sines = angles(2);
  Value* first = interleaved ? slice(x, 0, rotated, 2) : slice(x, 0, rotated / 2);
  Value* second = interleaved ? slice(x, 1, rotated, 2) : slice(x, rotated / 2, rotated);
  std::vector<Value*> parts{emit.op("Sub", {emit.op("Mul", {first, cosines}), emit.op("Mul", {second, sines})}),
                            emit.op("Add", {emit.op("Mul", {first, sines}), emit.op("Mul", {second, cosines})})};
  if (interleaved) {
    for (Value*& part : parts) part = emit.op("Unsqueeze", {part, emit.integers({-1})});
    parts = {emit.reshape(emit.op("Concat", parts, {{"axis", -1}}), {shape[0], shape[1], shape[2], rotated})};
  }
  if (rotated < size) parts.push_back(slice(x, rotated, size));
  return {merge_heads(node, emit, emit.op("Concat", parts, {{"axis", -1}}))};
}

const OpFamily kAttentionOps("attention",
                             {
                                 {.name = "Attention",
                                  .attributes = {"is_causal", "kv_num_heads", "q_num_heads", "qk_matmul_output_mode",
                                                 "scale", "softcap", "softmax_precision"},
                                  .since = 23,
                                  .min_inputs = 3,
                                  .max_inputs = 6,
                                  .traits = kMultiplies,
                                  .compose = attention},
                                 {.name = "RotaryEmbedding",
                                  .attributes = {"interleaved", "num_heads", "rotary_embedding_dim"},
                                  .since = 23,
                                  .min_inputs = 3,
                                  .max_inputs = 4,
                                  .compose = rotary_embedding},
                             });

}  // namespace
}  // namespace tilecheck
