// Computes a graph in float64, either exactly or with noise where a device would round. How far the noise moves a
// result is how far rounding can, however ill-conditioned the graph is and whatever edge a value lies on.
#pragma once

#include <tilecheck/options.h>

#include "graph/graph.h"

namespace tilecheck::faults {

struct Evaluation {
  std::vector<Tensor> outputs{};         // In the graph's order. Floats are float64.
  std::vector<std::string> undefined{};  // For each output: why ONNX does not say what it is, or "".
  std::string overflow{};                // "op 'x' (Exp) overflows float16", if any does.
  bool has_jumped = false;               // An overflow or a tie has changed some value by more than noise.
  bool may_overflow_inside = false;      // An exponential or a product of some op's inputs is beyond its type.
};

Evaluation evaluate_exactly(const Graph& graph, const std::vector<Tensor>& inputs, Precision precision);

// Noise never lands a value on a point, as rounding can: tanh(11) is 1 in float32. So the first trials round coarsely.
inline constexpr int kRoundingTrials = 4;
// After those, trials 2n and 2n + 1 have opposite noise, so a value that lies on an edge falls on both sides of it.
Evaluation evaluate_with_noise(const Graph& graph, const std::vector<Tensor>& inputs, Precision precision, int trial);

}  // namespace tilecheck::faults
