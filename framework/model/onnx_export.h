#pragma once

#include "graph/graph.h"

namespace tilecheck {

// Standard ONNX of the graph's opset, with its weights inside. What passes fused is written as separate ops again.
std::string export_onnx(const Graph& graph);

// At least 4, which weights need if they are not also inputs.
int lowest_ir_version(int opset);

}  // namespace tilecheck
