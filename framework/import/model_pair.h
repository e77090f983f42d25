// Two files that are opened with the same options, to be compared.
#pragma once

#include <tilecheck/open.h>

namespace tilecheck {

// The names of those that an ONNX model's inputs leave open.
std::vector<std::string> open_dimensions(const std::string& path);

// The options for `path`, less the dimensions that only the model at `other` has. A model can then be compared with
// its static export, while a dimension that neither has is still an error.
OpenOptions options_beside(const std::string& path, const std::string& other, OpenOptions options);

}  // namespace tilecheck
