// What the attention ops are written with. Heads are [batch, heads, sequence, size].
#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// From and to [batch, sequence, heads * size]. A value of rank 4 is in heads already.
Value* split_heads(const Node& node, Composer& emit, Value* value, std::int64_t heads);
Value* merge_heads(Composer& emit, Value* value);

// Turns pairs among the first elements of each head. The tables are [batch, sequence, pairs].
Value* rotate_heads(const Node& node, Composer& emit, Value* heads, Value* cosines, Value* sines, bool interleaved);

// Writes `update` over `cache` along an axis, from one index for each batch. `starts` may be null, for 0.
enum class AtTheEnd : std::uint8_t { kFail, kWrapRound };
Value* write_into_cache(const Node& node, Composer& emit, Value* cache, Value* update, Value* starts, int axis,
                        AtTheEnd at_the_end);

// Of [batch, 1, 1, keys]: whether each key comes before the length of its batch.
Value* keys_before(Composer& emit, Value* lengths, std::int64_t keys);

// Masks and biases broadcast to the scores, which are [batch, heads, queries, keys].
struct Attending {
  Value *queries, *keys, *values;  // Neighbouring query heads may share a head of keys and values.
  float scale = 0;                 // 0 for one over the root of the size of a head.
  float softcap = 0;
  Values biases{};                            // Null ones are left out.
  Value* allowed = nullptr;                   // Bools.
  std::optional<std::int64_t> causal_past{};  // If set, query i sees keys up to i plus this.
  Value* sinks = nullptr;                     // For each head, a score that takes weight but has no value.
  std::optional<DataType> softmax_type{};
  bool masks_with_infinity =
      false;  // Otherwise with a finite number, so that a row that is masked whole gives numbers.
};

// The scores at each stage, and then the result.
struct Attended {
  Value *products, *capped, *masked, *weights, *result;
};

Attended attend(const Node& node, Composer& emit, const Attending& attending);

}  // namespace tilecheck
