#pragma once

#include "graph/op_def.h"

namespace tilecheck {

// A composite of ONNX Runtime's domain whose parts do not depend on its inputs' sizes.
OpDef onnxruntime_op(const std::string& name, int min_inputs, int max_inputs, decltype(OpDef::compose) compose);

// The first and last steps of EmbedLayerNormalization. `operands` are the sum of the embeddings, gamma and beta.
Value* token_positions(const Node& node, Composer& emit);
Values normalised_embedding(const Node& node, Composer& emit, const Values& operands);

}  // namespace tilecheck
