// A model's inputs and outputs as NumPy files. In a folder, the tensor "a/b" is the file "a%2Fb.npy".
#pragma once

#include <tilecheck/session.h>

#pragma GCC visibility push(default)
namespace tilecheck {

struct InputFiles {
  std::string folder{};
  std::map<std::string, std::string> files{};  ///< From an input's name to a path. These win over the folder's.
};

/// What to run a model on, and what its outputs should be.
struct ComparisonFiles {
  InputFiles inputs{};
  std::string expected{};   ///< A folder of outputs.
  std::string reference{};  ///< Or a model.
};

/// Throws InputError for a folder that holds no .npy file.
Reference read_reference(const ComparisonFiles& files);

/// Reads the inputs of a model that is not yet compiled, and binds its open dimensions to their shapes. A value
/// for an initializer that is also an input goes into `options.initializers`. Throws InputError for a folder that holds
/// none of an ONNX model's inputs, if no other file is given.
Tensors read_inputs(const InputFiles& files, const std::string& model_path, Options& options);
/// Adds what a prepared session still needs: from the folder, or else seeded random. Gives the names of the random
/// ones.
std::vector<std::string> complete_inputs(const InputFiles& files, const Session& session, Tensors& inputs);
/// Throws InputError, before it writes any, if one would replace a file of `inputs.files`.
void save_tensors(const Tensors& tensors, const std::string& folder, const InputFiles& inputs = {});

/// The files that hold an ONNX model's external weights. Any other file has none.
std::vector<std::string> weight_files(const std::string& model_path);

}  // namespace tilecheck
#pragma GCC visibility pop
