#include "graph/ops/composite/attention_parts.h"

#include <cmath>
#include <utility>

namespace tilecheck {
namespace {

// In float16, two of these still add up to a finite number.
double lowest_score(DataType dtype) { return dtype == DataType::kFloat16 ? -3e4 : -1e38; }

Value* masked_scores(Composer& emit, Value* scores, const Attending& a) {
  const TensorType type = scores->type;
  const double lowest = a.masks_with_infinity ? -INFINITY : lowest_score(type.dtype);
  if (a.causal_past) {
    Value* blocked = emit.filled({type.dtype, {type.shape[2], type.shape[3]}}, lowest);
    Value* first_blocked = emit.scalar(DataType::kInt64, static_cast<double>(*a.causal_past + 1));
    scores = emit.plus(scores, emit.op("Trilu", {blocked, first_blocked}));
  }
  for (Value* bias : a.biases)
    if (bias != nullptr) scores = emit.plus(scores, emit.cast(bias, type.dtype));
  return a.allowed == nullptr ? scores : emit.op("Where", {a.allowed, scores, emit.scalar(type.dtype, lowest)});
}

Value* attention_weights(Composer& emit, Value* scores, const Attending& a) {
  const TensorType type = scores->type;
  if (a.sinks != nullptr) {
    Value* column = emit.reshape(a.sinks, {a.sinks->type.elements(), 1, 1});
    scores = emit.concat(
        {scores, emit.op("Expand", {column, emit.integers({type.shape[0], type.shape[1], type.shape[2], 1})})}, 3);
  }
  Value* weights = emit.op("Softmax", {emit.cast(scores, a.softmax_type.value_or(type.dtype))}, {{"axis", -1}});
  if (a.sinks != nullptr) weights = emit.slice(weights, 3, 0, type.shape[3]);
  return emit.cast(weights, type.dtype);
}

}  // namespace

Value* split_heads(const Node& node, Composer& emit, Value* value, std::int64_t heads) {
  const Shape& shape = value->type.shape;
  if (shape.size() == 4) return value;
  node.require(shape.size() == 3, "needs inputs of rank 3 or 4");
  node.require(heads > 0 && shape[2] % heads == 0, "the number of heads must divide the hidden size");
  return emit.transpose(emit.reshape(value, {shape[0], shape[1], heads, shape[2] / heads}), {0, 2, 1, 3});
}

Value* merge_heads(Composer& emit, Value* value) {
  const Shape& shape = value->type.shape;
  return emit.reshape(emit.transpose(value, {0, 2, 1, 3}), {shape[0], shape[2], shape[1] * shape[3]});
}

Value* rotate_heads(const Node& node, Composer& emit, Value* heads, Value* cosines, Value* sines, bool interleaved) {
  const Shape& shape = heads->type.shape;
  node.require(cosines->type.rank() == 3 && sines->type == cosines->type,
               "the cosines and sines do not match the positions");
  const std::int64_t pairs = cosines->type.shape[2], rotated = 2 * pairs;
  node.require(pairs > 0 && rotated <= shape[3], "the rotated size must be at most that of a head");
  cosines = emit.unsqueeze(cosines, {1});
  sines = emit.unsqueeze(sines, {1});
  Value* first = interleaved ? emit.slice(heads, -1, 0, rotated, 2) : emit.slice(heads, -1, 0, pairs);
  Value* second = interleaved ? emit.slice(heads, -1, 1, rotated, 2) : emit.slice(heads, -1, pairs, rotated);
  Values parts{emit.op("Sub", {emit.op("Mul", {first, cosines}), emit.op("Mul", {second, sines})}),
               emit.op("Add", {emit.op("Mul", {first, sines}), emit.op("Mul", {second, cosines})})};
  if (interleaved) {
    for (Value*& part : parts) part = emit.unsqueeze(part, {4});
    parts = {emit.reshape(emit.concat(parts, -1), {shape[0], shape[1], shape[2], rotated})};
  }
  if (rotated < shape[3]) parts.push_back(emit.slice(heads, -1, rotated, shape[3]));
  Value* result = emit.concat(parts, -1);
  node.require(result->type == heads->type, "the positions do not match the input");
  return result;
}

Value* write_into_cache(const Node& node, Composer& emit, Value* cache, Value* update, Value* starts, int axis,
                        AtTheEnd at_the_end) {
  const Shape& shape = update->type.shape;
  Shape expected = cache->type.shape;
  node.require(axis > 0 && shape.size() == expected.size() && shape[axis] <= expected[axis],
               "the update does not fit in the cache");
  const std::int64_t length = std::exchange(expected[axis], shape[axis]);
  node.require(shape == expected, "the update and the cache must agree in all dimensions but the axis");
  Shape along_axis(shape.size(), 1), along_batch = along_axis;
  along_axis[axis] = shape[axis];
  along_batch[0] = shape[0];
  Value* indices = emit.reshape(emit.counting(shape[axis]), along_axis);
  if (starts != nullptr) indices = emit.plus(indices, emit.reshape(starts, along_batch));
  if (at_the_end == AtTheEnd::kWrapRound)
    indices = emit.op("Mod", {indices, emit.scalar(DataType::kInt64, static_cast<double>(length))});
  return emit.op("ScatterElements", {cache, emit.op("Expand", {indices, emit.integers(shape)}), update},
                 {{"axis", axis}});
}

Value* keys_before(Composer& emit, Value* lengths, std::int64_t keys) {
  Value* limits = emit.reshape(emit.cast(lengths, DataType::kInt64), {lengths->type.elements(), 1, 1, 1});
  return emit.op("Less", {emit.counting(keys), limits});
}

// The queries that share a head of keys go through it as one matrix, so that the keys are not copied for each.
Attended attend(const Node& node, Composer& emit, const Attending& a) {
  const Shape &q = a.queries->type.shape, &k = a.keys->type.shape, &v = a.values->type.shape;
  node.require(q.size() == 4 && k.size() == 4 && v.size() == 4 && k[0] == q[0] && v[0] == q[0] && k[1] == v[1],
               "the queries, keys and values do not match");
  node.require(k[1] > 0 && q[1] % k[1] == 0, "the heads of keys and values must divide those of queries");
  const std::int64_t rows = q[1] / k[1] * q[2];
  const Shape scores{q[0], q[1], q[2], k[2]};
  Value* queries = emit.times(a.queries, a.scale != 0 ? a.scale : 1 / std::sqrt(static_cast<float>(q[3])));

  Attended steps{};
  steps.products = emit.reshape(
      emit.op("MatMul", {emit.reshape(queries, {q[0], k[1], rows, q[3]}), emit.transpose(a.keys, {0, 1, 3, 2})}),
      scores);
  steps.capped = a.softcap > 0 ? emit.times(emit.op("Tanh", {emit.times(steps.products, 1 / a.softcap)}), a.softcap)
                               : steps.products;
  steps.masked = masked_scores(emit, steps.capped, a);
  node.require(steps.masked->type.shape == scores, "a mask does not broadcast to the scores");
  steps.weights = attention_weights(emit, steps.masked, a);
  steps.result = emit.reshape(emit.op("MatMul", {emit.reshape(steps.weights, {q[0], k[1], rows, k[2]}),
                                                 emit.cast(a.values, a.queries->type.dtype)}),
                              {q[0], q[1], q[2], v[3]});
  return steps;
}

}  // namespace tilecheck
