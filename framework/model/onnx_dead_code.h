// Taking out of an ONNX model what none of its outputs needs, before it is imported.
#pragma once

#include <onnx/onnx_pb.h>

#include <string>
#include <vector>

namespace tilecheck {

// Removes such nodes and weights from every graph and function, and gives how many. `also_needed` names tensors of the
// main graph.
int remove_dead_nodes(onnx::ModelProto& model, const std::vector<std::string>& also_needed);

}  // namespace tilecheck
