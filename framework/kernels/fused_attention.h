// Runs attention a band of queries at a time, so that its scores stay in the cache and are never all in memory.
// Each op of the group still runs its own kernel, and rounds as it would alone.
#pragma once

#include "kernels/array.h"
#include "kernels/attention_group.h"

namespace tilecheck {

class FusedAttention {
 public:
  explicit FusedAttention(AttentionGroup group);

  const std::vector<const Node*>& nodes() const { return group_.nodes; }
  // What the nodes read from outside the group.
  const std::vector<const Value*>& inputs() const { return inputs_; }

  struct Result {
    Array output;                // Of the last node.
    std::vector<double> shares;  // Of the time, for each node. They add up to 1.
  };
  // `inputs` may leave out constants.
  Result run(std::vector<Array> inputs);

 private:
  AttentionGroup group_;
  std::vector<const Value*> inputs_;
  std::vector<Array> constants_;  // For each input, from the first run on.
};

}  // namespace tilecheck
