// The search behind `verify --suggest`.
#pragma once

#include "device/graph_device.h"

namespace tilecheck {

// Globs for Options::fp16_skip_ops, the user's own among them, with which `passes` holds. No op can be left out of
// them. Empty if it fails even with all.
std::vector<std::string> fewest_float32_ops(const GraphDevice& device, const Model& model, const Options& options,
                                            const std::function<bool(const Options&)>& passes);

}  // namespace tilecheck
