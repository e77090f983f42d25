#pragma once

#include <tilecheck/model.h>

#include <set>

namespace tilecheck {

// The files that hold an ONNX model's external weights, relative to its folder. Those that are absent are left out,
// and a model in another format has none. Throws InputError if one lies outside the folder.
std::set<std::string> external_files(const Model& model);

// Whether a relative path climbs out of its folder, as it is written.
bool leaves_folder(const std::string& location);
// Whether a file, with its links followed, lies in a model's folder. Where the model's file is itself a link, the
// folder that it leads to counts too: download caches keep models and their data as links into one store.
bool is_beside_model(const std::string& file, const std::string& folder, const std::string& model_path);

}  // namespace tilecheck
