// The built-in passes. pipeline.cpp gives their order.
#pragma once

#include "passes/rewrite.h"

namespace tilecheck {

// Exporters leave ops whose results nothing reads.
Changes remove_dead_code(Graph& graph);

// Shape arithmetic and transposed weights need not run at each inference. Only the recipe is recorded here.
Changes fold_constants(Graph& graph);
// A view of a weight that is also read elsewhere stays an op if it is larger than this.
inline constexpr Bytes kLeastTiedView = 16_KiB;

// Exporters repeat the same mask or reshape in every layer.
Changes merge_common_subexpressions(Graph& graph);

// Removes views and casts that change nothing, and merges chains of transposes and of reshapes.
Changes simplify_views(Graph& graph);

// At inference a batch normalisation is a scale and a shift, which the weights before it can take.
Changes fold_batch_norm(Graph& graph);

// Older opsets spell these out in five to ten ops, each a trip through memory.
Changes recognise_gelu(Graph& graph);
Changes recognise_layer_norm(Graph& graph);

// A quantised model spells out how each operand is widened and each result narrowed, which a target does in one op.
Changes fuse_quantised(Graph& graph);

// Quantisers widen every weight at the top of the graph, where all the results would be live at once.
Changes delay_ops_on_weights(Graph& graph);

struct PrecisionExemptions {
  std::vector<std::string> types{};
  std::vector<std::string> ops{};  // Globs of names.
};
// Computes in float16. The model's inputs and outputs keep their types, and so do ops of the exempt types.
Changes lower_precision(Graph& graph, const PrecisionExemptions& exempt);
// Throws InputError for a glob that matches no op of the graph as it was imported.
void require_exempt_ops(const Graph& graph, const PrecisionExemptions& exempt);

// Each saves a trip through memory. A second use of the producer's result, as an output too, blocks the fusion.
Changes fuse_bias(Graph& graph);
Changes fuse_activation(Graph& graph);

// Lets an element-wise op write over an input that nothing needs afterwards.
Changes reuse_in_place(Graph& graph);

}  // namespace tilecheck
