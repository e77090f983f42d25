// ONNX Runtime's attention ops, as its transformer optimiser and onnxruntime-genai write them.
#include <algorithm>

#include "core/elements.h"
#include "graph/ops/composite/attention_parts.h"
#include "graph/ops/composite/quantised.h"

namespace tilecheck {
namespace {

// The three parts of a value whose last dimension holds queries, keys and values side by side.
Values three_parts(const Node& node, Composer& emit, Value* packed, const Shape& widths) {
  const auto is_width = [](std::int64_t width) { return width > 0 && width <= kMaxTensorElements; };
  node.require(widths.size() == 3 && std::ranges::all_of(widths, is_width) && packed->type.rank() > 0 &&
                   packed->type.shape.back() == widths[0] + widths[1] + widths[2],
               "the sizes of the queries, keys and values do not add up");
  return {emit.slice(packed, -1, 0, widths[0]), emit.slice(packed, -1, widths[0], widths[0] + widths[1]),
          emit.slice(packed, -1, widths[0] + widths[1], INT64_MAX)};
}

// Of [batch, 1, queries or 1, keys]: whether a key is real. The mask has a length, an end and a start, or flags.
Value* unpadded_keys(const Node& node, Composer& emit, Value* mask, std::int64_t batch, std::int64_t keys) {
  const Shape& shape = mask->type.shape;
  if (shape == Shape{batch}) return keys_before(emit, mask, keys);
  if (shape == Shape{2 * batch}) {
    Value* before_end = keys_before(emit, emit.slice(mask, 0, 0, batch), keys);
    return emit.op("And",
                   {before_end, emit.op("Not", {keys_before(emit, emit.slice(mask, 0, batch, 2 * batch), keys)})});
  }
  node.require_supported(shape.size() == 2 || shape.size() == 3, "this form of mask is not supported");
  return emit.unsqueeze(emit.op("Greater", {mask, emit.scalar(mask->type.dtype, 0)}),
                        shape.size() == 2 ? Shape{1, 2} : Shape{1});
}

// What Attention, QAttention and MultiHeadAttention do with their heads. A padded key is not hidden, but lowered.
Attended attend_with_padding(const Node& node, Composer& emit, Attending a, Value* mask) {
  const DataType dtype = a.queries->type.dtype;
  const std::int64_t queries = a.queries->type.shape[2], keys = a.keys->type.shape[2];
  a.scale = node.real("scale", 0);
  if (mask != nullptr)
    a.biases.push_back(
        emit.op("Where", {unpadded_keys(node, emit, mask, a.queries->type.shape[0], keys), emit.scalar(dtype, 0),
                          emit.scalar(dtype, node.real("mask_filter_value", -10000))}));
  if (node.integer("unidirectional", 0) != 0 && queries > 1) a.causal_past = keys - queries;
  return attend(node, emit, a);
}

// From the projected input on. The past and the present are keys and values stacked.
Values self_attention(const Node& node, Composer& emit, Value* projected, Value* mask, Value* past, Value* bias) {
  node.require_supported(node.integer("do_rotary", 0) == 0 && node.integer("past_present_share_buffer", 0) == 0,
                         "do_rotary and past_present_share_buffer are not supported");
  node.require(projected->type.rank() == 3 && (past == nullptr || past->type.rank() == 5),
               "the input or the past has the wrong rank");
  Values parts =
      three_parts(node, emit, projected, node.integers("qkv_hidden_sizes", Shape(3, projected->type.shape[2] / 3)));
  for (Value*& part : parts) part = split_heads(node, emit, part, node.integer("num_heads"));
  for (int i = 0; past != nullptr && i < 2; ++i)
    parts[1 + i] = emit.concat({emit.op("Gather", {past, emit.scalar(DataType::kInt64, i)}), parts[1 + i]}, 2);
  const Attended steps = attend_with_padding(
      node, emit, {.queries = parts[0], .keys = parts[1], .values = parts[2], .biases = {bias}}, mask);
  return {
      merge_heads(emit, steps.result),
      node.has_output(1) ? emit.concat({emit.unsqueeze(parts[1], {0}), emit.unsqueeze(parts[2], {0})}, 0) : nullptr};
}

Values projecting_attention(const Node& node, Composer& emit) {
  Value* projected = emit.plus(emit.op("MatMul", {node.inputs[0], node.inputs[1]}), optional_input(node, 2));
  return self_attention(node, emit, projected, optional_input(node, 3), optional_input(node, 4),
                        optional_input(node, 5));
}

Values quantised_attention(const Node& node, Composer& emit) {
  Value* product = scaled_product(emit, {node.inputs[0], node.inputs[3], optional_input(node, 6)},
                                  {node.inputs[1], node.inputs[4], optional_input(node, 7)});
  return self_attention(node, emit, emit.plus(product, node.inputs[2]), optional_input(node, 5),
                        optional_input(node, 8), nullptr);
}

Values multi_head_attention(const Node& node, Composer& emit) {
  enum Input : std::size_t {
    kQueries,
    kKeys,
    kValues,
    kBias,
    kPadding,
    kScoreBias,
    kPastKeys,
    kPastValues,
    kPastLength
  };
  node.require_supported(node.inputs.size() <= kPastLength,
                         "a cache that the past and the present share is not supported");
  node.require_supported(node.input(kQueries).rank() == 3 && node.has_input(kValues),
                         "packed queries, keys and values are not supported");
  Values parts{node.inputs[kQueries], node.has_input(kKeys) ? node.inputs[kKeys] : nullptr, node.inputs[kValues]};
  const std::int64_t heads = node.integer("num_heads"), width = node.shape(kQueries)[2];
  node.require(node.input(kKeys).rank() >= 3, "needs keys of rank 3 or 4");
  if (node.has_input(kBias)) {
    const Values biases =
        three_parts(node, emit, node.inputs[kBias], {width, width, node.input(kBias).elements() - 2 * width});
    // Keys and values that are in heads already come from a cache, and have had their bias.
    for (std::size_t i = 0; i < parts.size(); ++i)
      if (parts[i]->type.rank() == 3) parts[i] = emit.plus(parts[i], biases[i]);
  }
  for (Value*& part : parts) part = split_heads(node, emit, part, heads);
  const std::int64_t queries = parts[0]->type.shape[2];
  node.require_supported(node.integer("unidirectional", 0) == 0 || queries == 1 || queries == parts[1]->type.shape[2],
                         "unidirectional attention needs as many new keys as queries");
  const Attending a{.queries = parts[0],
                    .keys = emit.concat({optional_input(node, kPastKeys), parts[1]}, 2),
                    .values = emit.concat({optional_input(node, kPastValues), parts[2]}, 2),
                    .biases = {optional_input(node, kScoreBias)}};
  const Attended steps = attend_with_padding(node, emit, a, optional_input(node, kPadding));
  return {merge_heads(emit, steps.result), a.keys, a.values, steps.masked};
}

// Each batch has its own length, and its new keys and values go into the cache at the end of that.
class GroupQueryAttention {
 public:
  GroupQueryAttention(const Node& node, Composer& emit) : node_(node), emit_(emit) {
    node.require_supported(node.inputs.size() <= kKeyScale && node.text("k_quant_type", "NONE") == "NONE" &&
                               node.text("v_quant_type", "NONE") == "NONE",
                           "a quantised cache is not supported");
    node.require(node.input(kQueries).rank() == 3 && node.input(kLastIndices).elements() == node.shape(kQueries)[0] &&
                     node.input(kTotalLength).elements() == 1,
                 "needs queries of [batch, sequence, hidden], a length for each batch and one total");
    node.require(node.has_input(kPastKeys) == node.has_input(kPastValues) &&
                     (!node.has_input(kPastKeys) || node.input(kPastKeys).rank() == 4),
                 "needs past keys and past values of rank 4, or neither");
    batch_ = node.shape(kQueries)[0];
    steps_ = node.shape(kQueries)[1];
    past_ = node.has_input(kPastKeys) ? node.shape(kPastKeys)[2] : 0;
    // The cache that it is given either grows by the new steps, or has room for them already.
    const bool knows_total = node.inputs[kTotalLength]->constant != nullptr;
    length_ = knows_total ? std::max(past_, integers_of(node.constant(kTotalLength))[0]) : past_ + steps_;
  }

  Values compose() {
    Value* last = emit_.reshape(emit_.cast(node_.inputs[kLastIndices], DataType::kInt64), {batch_, 1});
    // A prompt that is padded at its end is shorter than the steps, and starts at 0 all the same.
    starts_ = emit_.op("Max", {emit_.op("Sub", {last, whole_number(steps_ - 1)}), whole_number(0)});
    positions_ = emit_.plus(starts_, emit_.counting(steps_));
    Values parts = new_heads();
    if (node_.integer("do_rotary", 0) != 0) rotate(parts);
    Value* written = emit_.op("Less", {emit_.reshape(emit_.counting(length_), {length_, 1}),
                                       emit_.reshape(emit_.plus(starts_, whole_number(steps_)), {batch_, 1, 1, 1})});
    const Attending a{.queries = parts[0],
                      .keys = present(kPastKeys, parts[1], written),
                      .values = present(kPastValues, parts[2], written),
                      .scale = node_.real("scale", 0),
                      .softcap = node_.real("softcap", 0),
                      .biases = {score_bias()},
                      .allowed = visible_keys(),
                      .sinks = sinks()};
    return {merge_heads(emit_, attend(node_, emit_, a).result), cut_to_total(a.keys), cut_to_total(a.values), nullptr};
  }

 private:
  enum Input : std::size_t {
    kQueries,
    kKeys,
    kValues,
    kPastKeys,
    kPastValues,
    kLastIndices,
    kTotalLength,
    kCosines,
    kSines,
    kPositions,
    kScoreBias,
    kSinks,
    kKeyScale,
  };

  Value* whole_number(std::int64_t value) { return emit_.constant(make_constant(integer_scalar(value))); }

  Values new_heads() {
    const std::int64_t heads = node_.integer("num_heads"), shared = node_.integer("kv_num_heads"),
                       width = node_.shape(kQueries)[2];
    node_.require(heads > 0 && heads <= width && shared > 0 && shared <= heads,
                  "the numbers of heads are out of range");
    node_.require(node_.has_input(kKeys) == node_.has_input(kValues), "needs both keys and values, or neither");
    const std::int64_t size = width / (heads + 2 * shared);
    Values parts = node_.has_input(kKeys) ? Values{node_.inputs[kQueries], node_.inputs[kKeys], node_.inputs[kValues]}
                                          : three_parts(node_, emit_, node_.inputs[kQueries],
                                                        {heads * size, shared * size, shared * size});
    for (std::size_t i = 0; i < parts.size(); ++i)
      parts[i] = split_heads(node_, emit_, parts[i], i == 0 ? heads : shared);
    return parts;
  }

  void rotate(Values& parts) {
    node_.require(node_.has_input(kCosines) && node_.has_input(kSines), "do_rotary needs cosines and sines");
    Value* rows = node_.has_input(kPositions) ? node_.inputs[kPositions] : positions_;
    Value* cosines = emit_.op("Gather", {node_.inputs[kCosines], rows});
    Value* sines = emit_.op("Gather", {node_.inputs[kSines], rows});
    for (const int i : {0, 1})
      parts[i] = rotate_heads(node_, emit_, parts[i], cosines, sines, node_.integer("rotary_interleaved", 0) != 0);
  }

  // What lies beyond a batch's length is 0.
  Value* present(Input past, Value* fresh, Value* written) {
    if (past_ == 0 && length_ == steps_) return fresh;
    TensorType room = fresh->type;
    room.shape[2] = length_ - past_;
    Value* cache = emit_.concat({optional_input(node_, past), room.shape[2] > 0 ? emit_.filled(room, 0) : nullptr}, 2);
    cache = write_into_cache(node_, emit_, cache, fresh, starts_, 2, AtTheEnd::kFail);
    return emit_.op("Where", {written, cache, emit_.scalar(room.dtype, 0)});
  }

  Value* visible_keys() {
    Value* keys = emit_.counting(length_);
    Value* own = emit_.reshape(positions_, {batch_, 1, steps_, 1});
    Value* visible = emit_.op("LessOrEqual", {keys, own});
    const std::int64_t window = node_.integer("local_window_size", -1);
    if (window < 0) return visible;
    return emit_.op("And", {visible, emit_.op("Greater", {keys, emit_.op("Sub", {own, whole_number(window)})})});
  }

  // It covers the keys up to the total length, and the cache may be longer.
  Value* score_bias() {
    if (!node_.has_input(kScoreBias)) return nullptr;
    TensorType rest = node_.input(kScoreBias);
    node_.require(rest.rank() == 4 && rest.shape[3] <= length_, "the bias does not match the keys");
    rest.shape[3] = length_ - rest.shape[3];
    return emit_.concat({node_.inputs[kScoreBias], rest.shape[3] > 0 ? emit_.filled(rest, 0) : nullptr}, 3);
  }

  Value* sinks() {
    if (node_.has_input(kSinks)) return node_.inputs[kSinks];
    return node_.integer("smooth_softmax", 0) == 1 ? emit_.scalar(node_.input(kQueries).dtype, 0) : nullptr;
  }

  Value* cut_to_total(Value* cache) {
    if (node_.inputs[kTotalLength]->constant) return cache;
    Value* total = emit_.reshape(emit_.cast(node_.inputs[kTotalLength], DataType::kInt64), {1});
    return emit_.op("Slice",
                    {cache, emit_.integers({0}), emit_.op("Max", {total, whole_number(past_)}), emit_.integers({2})});
  }

  const Node& node_;
  Composer& emit_;
  std::int64_t batch_ = 0, steps_ = 0, past_ = 0, length_ = 0;
  Value* starts_ = nullptr;     // [batch, 1]
  Value* positions_ = nullptr;  // [batch, steps]
};

// It has its inputs in another order than ONNX's, and takes one position for the first of a run.
Values onnxruntime_rotary_embedding(const Node& node, Composer& emit) {
  node.require_supported(node.integer("is_packed_batching", 0) == 0 && node.real("scale", 1) == 1,
                         "is_packed_batching and scale are not supported");
  const Shape &input = node.shape(0), &table = node.shape(2);
  node.require(input.size() >= 3 && table.size() == 2 && table[1] > 0, "needs tables of [positions, pairs]");
  const std::int64_t rotated = node.integer("rotary_embedding_dim", 0);
  const std::int64_t count = rotated > 0 ? node.integer("num_heads", 0) : input.back() / (2 * table[1]);
  Value* heads = split_heads(node, emit, node.inputs[0], count);
  Value* rows = emit.cast(node.inputs[1], DataType::kInt64);
  if (rows->type.rank() < 2) rows = emit.plus(rows, emit.unsqueeze(emit.counting(heads->type.shape[2]), {0}));
  const auto angles = [&](std::size_t i) {
    Value* picked = emit.op("Gather", {node.inputs[i], rows});
    return rotated > 0 ? emit.slice(picked, -1, 0, rotated / 2) : picked;
  };
  Value *const cosines = angles(2), *const sines = angles(3);
  Value* result = rotate_heads(node, emit, heads, cosines, sines, node.integer("interleaved", 0) != 0);
  return {input.size() == 4 ? result : merge_heads(emit, result)};
}

OpDef padded_attention(OpDef def) {
  def.domain = kOnnxRuntimeDomain;
  def.traits = kMultiplies;
  return std::move(def).with({"mask_filter_value", "num_heads", "scale", "unidirectional"});
}

const OpFamily kOnnxRuntimeAttentionOps(
    "attention",
    {
        padded_attention({.name = "Attention",
                          .attributes = {"do_rotary", "past_present_share_buffer", "qkv_hidden_sizes",
                                         "rotary_embedding_dim"},
                          .min_inputs = 2,
                          .max_inputs = 7,
                          .compose = projecting_attention}),
        padded_attention({.name = "QAttention",
                          .attributes = {"do_rotary", "past_present_share_buffer"},
                          .min_inputs = 5,
                          .max_inputs = 9,
                          .compose = quantised_attention}),
        padded_attention({.name = "MultiHeadAttention", .max_inputs = 10, .compose = multi_head_attention}),
        {.name = "GroupQueryAttention",
         .domain = kOnnxRuntimeDomain,
         .attributes = {"do_rotary", "k_quant_type", "kv_cache_bit_width", "kv_num_heads", "local_window_size",
                        "num_heads", "qk_output", "rotary_interleaved", "scale", "smooth_softmax", "softcap",
                        "v_quant_type"},
         .max_inputs = 14,
         .traits = kMultiplies,
         .compose = [](const Node& node, Composer& emit) { return GroupQueryAttention(node, emit).compose(); }},
        {.name = "RotaryEmbedding",
         .domain = kOnnxRuntimeDomain,
         .attributes = {"interleaved", "is_packed_batching", "num_heads", "rotary_embedding_dim", "scale"},
         .min_inputs = 4,
         .max_inputs = 4,
         .compose = onnxruntime_rotary_embedding},
    });

}  // namespace
}  // namespace tilecheck
