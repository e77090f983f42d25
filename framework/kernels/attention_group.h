// Finding attention in a graph, whether a composite op was written out as it or the model's author wrote it so.
#pragma once

#include "graph/graph.h"

namespace tilecheck {

// A product that makes scores, the ops that go along their rows, a Softmax among them, and a product that weighs values
// with those rows. Nothing else reads what is made in between, so it can be made a band of rows at a time.
struct AttentionGroup {
  std::vector<const Node*> nodes;  // In the graph's order.
  // Taken in row-major order, each run of this many rows lies in one matrix of every node's result.
  std::int64_t rows_in_run;
  std::int64_t rows_in_band;
};

// Those with more scores than are best made at once. No two share a node.
std::vector<AttentionGroup> find_attention(const Graph& graph);

bool is_matmul(const Node& node);

}  // namespace tilecheck
