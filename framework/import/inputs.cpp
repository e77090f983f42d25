#include <tilecheck/inputs.h>
#include <tilecheck/open.h>

#include <algorithm>
#include <filesystem>

#include "core/npy.h"
#include "import/input_file.h"
#include "import/input_folder.h"
#include "model/external_files.h"
#include "model/onnx_import.h"

namespace tilecheck {
namespace {

void read_from_folder(const std::string& folder, const std::string& name, Tensors& tensors) {
  if (folder.empty() || tensors.contains(name)) return;
  if (const std::string path = folder + "/" + npy_file_name(name); file_exists(path)) tensors[name] = load_npy(path);
}

}  // namespace

void fail_folder_without_inputs(const std::string& folder, const std::string& first_input) {
  throw InputError({folder, "holds none of the model's inputs",
                    "name each file after its input, as in " + npy_file_name(first_input)});
}

Reference read_reference(const ComparisonFiles& files) {
  Reference reference;
  if (!files.reference.empty()) reference.model = Model::load(files.reference);
  if (files.expected.empty()) return reference;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(files.expected, no_folder))
    if (const std::string path = entry.path(); file_extension(path) == ".npy")
      reference.outputs[npy_tensor_name(file_name(path))] = load_npy(path);
  if (reference.outputs.empty())
    throw InputError({files.expected, "is not a folder of .npy files", "write one with `tilecheck run --outputs DIR`"});
  return reference;
}

Tensors read_inputs(const InputFiles& files, const std::string& model_path, Options& options) {
  if (!files.folder.empty() && !is_folder(files.folder))
    throw InputError({.where = files.folder, .what = "is not a folder", .fix = "give --inputs a folder of .npy files"});
  Tensors tensors;
  for (const auto& [name, path] : files.files) tensors[name] = load_npy(path);
  if ((files.folder.empty() && tensors.empty()) || format_of(model_path) != "onnx") return tensors;

  const DeclaredInputs declared = declared_inputs(Model::load(InputFile(model_path).inflated_path()));
  const bool needs_folder = tensors.empty() && !declared.fed.empty();
  std::vector<std::string> names = declared.fed;
  names.insert(names.end(), declared.stored.begin(), declared.stored.end());
  const auto is_there = [&](const std::string& name) { return file_exists(files.folder + "/" + npy_file_name(name)); };
  if (needs_folder && std::ranges::none_of(names, is_there)) fail_folder_without_inputs(files.folder, names.front());
  for (const std::string& name : declared.stored) {
    read_from_folder(files.folder, name, tensors);
    if (auto given = tensors.extract(name)) options.initializers[name] = std::move(given.mapped());
  }
  for (const std::string& name : declared.fed) {
    read_from_folder(files.folder, name, tensors);
    if (!tensors.contains(name)) continue;
    const Shape& shape = tensors[name].shape();
    const bool starts_with_batches = options.batches_per_step > 1 && !shape.empty();
    options.shapes.try_emplace(name, shape.begin() + (starts_with_batches ? 1 : 0), shape.end());
  }
  return tensors;
}

std::vector<std::string> complete_inputs(const InputFiles& files, const Session& session, Tensors& inputs) {
  std::vector<std::string> random;
  for (const TensorInfo& input : session.inputs()) {
    read_from_folder(files.folder, input.name, inputs);
    const auto given = inputs.find(input.name);
    if (given == inputs.end()) {
      random.push_back(input.name);
    } else if (given->second.dtype() == npy_type(input.type.dtype)) {
      given->second = given->second.cast(input.type.dtype);
    }
  }
  if (!random.empty()) inputs.merge(random_inputs(session));
  return random;
}

void save_tensors(const Tensors& tensors, const std::string& folder, const InputFiles& inputs) {
  const auto path_of = [&](const std::string& name) { return folder + "/" + npy_file_name(name); };
  std::error_code absent;
  for (const auto& output : tensors)
    for (const auto& [input, path] : inputs.files)
      if (std::filesystem::equivalent(path_of(output.first), path, absent))
        throw InputError({path, "is read by this command, so it will not be written over", "choose another folder"});
  for (const auto& [name, tensor] : tensors) save_npy(path_of(name), tensor);
}

std::vector<std::string> weight_files(const std::string& model_path) {
  if (format_of(model_path) != "onnx") return {};
  InputFile file(model_path);
  const Model model = Model::load(file.inflated_path());
  std::vector<std::string> paths;
  for (const std::string& name : external_files(model)) paths.push_back(model.folder() + "/" + name);
  return paths;
}

}  // namespace tilecheck
