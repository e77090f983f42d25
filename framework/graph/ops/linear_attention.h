#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// LinearAttention keeps, for each head of keys and values, a state of [key_size, value_size] that each step adds to.
struct LinearAttention {
  enum Input : std::size_t { kQuery, kKey, kValue, kPastState, kDecay, kBeta };

  std::int64_t batch = 0, steps = 0, query_heads = 0, state_heads = 0, key_size = 0, value_size = 0;
  bool decays = false;    // The state shrinks before each step.
  bool corrects = false;  // A step adds only what the state does not yet give for its key.

  Shape state_shape() const { return {batch, state_heads, key_size, value_size}; }
};

LinearAttention linear_attention_of(const Node& node);

}  // namespace tilecheck
