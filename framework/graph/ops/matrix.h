// Every matrix product as a sum over labelled dimensions, as Einsum writes it.
#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// Labels number the output's dimensions first, then those that are summed over.
struct Contraction {
  Shape extents;  // By label.
  int output_rank = 0;
  std::vector<std::vector<int>> operands;  // The label of each dimension of each operand. Size 1 broadcasts.

  Shape output_shape() const { return {extents.begin(), extents.begin() + output_rank}; }
};

Contraction matmul_contraction(const Node& node, std::size_t right = 1);
Contraction gemm_contraction(const Node& node);
Contraction einsum_contraction(const Node& node);

}  // namespace tilecheck
