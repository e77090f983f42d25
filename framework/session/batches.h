// One step of several batches: checking its inputs, cutting them up, and gathering the anchors.
#pragma once

#include <tilecheck/device.h>

namespace tilecheck {

// Throws InputError unless the inputs are exactly those expected, in name, type and shape.
void check_inputs(const std::vector<TensorInfo>& expected, const Tensors& given);

// Runs each batch and combines the results. Outputs that no anchor names are kept as AnchorKind::kAll.
RunResult run_batches(Executable& executable, const Tensors& inputs, const Options& options);

}  // namespace tilecheck
