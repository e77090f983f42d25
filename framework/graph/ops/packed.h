#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// The weights of MatMulNBits or MatMulBnb4: `columns` rows of `inner` codes, in blocks that share a scale.
struct PackedMatrix {
  std::int64_t inner = 0, columns = 0, block = 0;
  DataType code = DataType::kUInt4;

  std::int64_t blocks_per_column() const { return (inner + block - 1) / block; }
};
PackedMatrix packed_matrix_of(const Node& node);

// The table of GatherBlockQuantized, with the shape that it has when its bytes are taken apart.
struct PackedTable {
  TensorType type;
  int gather_axis = 0, quantised_axis = 0;
  std::int64_t block = 0;

  Shape scales_shape() const;
};
PackedTable packed_table_of(const Node& node);

}  // namespace tilecheck
