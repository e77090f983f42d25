#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// The sizes of an RNN, GRU or LSTM.
struct Recurrence {
  std::int64_t steps = 0, batch = 0, input = 0, hidden = 0, directions = 1, gates = 1;
  bool batch_first = false;
  bool reversed = false;   // Of a single direction.
  bool quantised = false;  // Its weights are then bytes, of [directions, input or hidden, gates * hidden].
};

// One of the functions that it applies to its gates and its state.
struct GateFunction {
  enum class Kind : std::uint8_t {
    kSigmoid,
    kTanh,
    kRelu,
    kAffine,
    kLeakyRelu,
    kThresholdedRelu,
    kScaledTanh,
    kHardSigmoid,
    kElu,
    kSoftsign,
    kSoftplus,
  };
  Kind kind = Kind::kTanh;
  float alpha = 0, beta = 0;
};

// Those of the first direction, and then of the second.
std::vector<GateFunction> gate_functions(const Node& node);

Recurrence recurrence_of(const Node& node);

}  // namespace tilecheck
