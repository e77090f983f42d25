// Ops written out as simpler ones.
#pragma once

#include "model/emitter.h"

namespace tilecheck {

// An op that is imported as the ops that it stands for. It gives one value for each output that it can have.
struct Expansion {
  std::string_view type;
  int since;
  std::vector<Value*> (*expand)(const Node& node, Emitter& emit);
};

std::span<const Expansion> expansions();

// Writes out what standard ONNX of the graph's opset cannot say: fused biases and activations, and ops that passes
// recognised but the opset lacks.
void expand_fused_ops(Graph& graph);

}  // namespace tilecheck
