#pragma once

#include "graph/graph.h"

namespace tilecheck {

// Writes out what standard ONNX of the graph's opset cannot say: fused biases and activations, and ops that passes
// recognised but the opset lacks.
void expand_fused_ops(Graph& graph);

}  // namespace tilecheck
