#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// The sizes of an RNN, GRU or LSTM.
struct Recurrence {
  std::int64_t steps = 0, batch = 0, input = 0, hidden = 0, directions = 1, gates = 1;
  bool batch_first = false;
  bool reversed = false;  // Of a single direction.
};

Recurrence recurrence_of(const Node& node);

}  // namespace tilecheck
