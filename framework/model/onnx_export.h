#pragma once

#include "graph/graph.h"

namespace tilecheck {

// Standard ONNX of the graph's opset, with its weights inside. What passes fused is written as separate ops again.
std::string export_onnx(const Graph& graph);

}  // namespace tilecheck
