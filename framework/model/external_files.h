#pragma once

#include <tilecheck/model.h>

#include <set>

namespace tilecheck {

// The files that hold an ONNX model's external weights, relative to its folder. Those that are absent are left out,
// and a model in another format has none. Throws InputError if one lies outside the folder.
std::set<std::string> external_files(const Model& model);

}  // namespace tilecheck
