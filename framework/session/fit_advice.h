// What would make a model fit. Every proposal has been compiled.
#pragma once

#include <tilecheck/device.h>

namespace tilecheck {

// Each line gives the flags, and the fullest tile that they lead to.
std::vector<std::string> propose_fixes(Device& device, const Model& model, const Options& options);

}  // namespace tilecheck
