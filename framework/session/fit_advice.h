// What to change when a model does not fit. Nothing is proposed that has not been compiled.
#pragma once

#include <tilecheck/device.h>

namespace tilecheck {

// Compiles variants: a smaller batch, fp16, less room for temporaries, the fewest IPUs. Of each kind it goes from the
// mildest on, and stops at the first that fits.
std::vector<Remedy> try_remedies(Device& device, const Model& model, const Options& options);

// A line for each remedy with which the model fits.
std::vector<std::string> proposals_in(const std::vector<Remedy>& remedies);

}  // namespace tilecheck
