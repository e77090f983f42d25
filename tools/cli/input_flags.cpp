#include "cli/input_flags.h"

#include "cli/compile_flags.h"
#include "core/files.h"
#include "core/npy.h"
#include "model/onnx_import.h"

namespace tilecheck::cli {

std::vector<Flag> InputFlags::after(std::vector<Flag> own) {
  own.insert(own.end(),
             {{"--inputs", &folder, "A folder of NAME.npy, with % and / in a name written %25 and %2F", "DIR"},
              {"--input", &files, "One input. Those not given are seeded random", "NAME=FILE"}});
  return own;
}

void InputFlags::read_named(const std::vector<std::string>& names, Tensors& tensors) const {
  for (const std::string& name : names)
    if (const std::string path = folder + "/" + npy_file_name(name);
        !folder.empty() && !tensors.contains(name) && file_exists(path))
      tensors[name] = load_npy(path);
}

Tensors InputFlags::read_and_bind(const std::string& model_path, Options& options) const {
  if (!folder.empty() && !is_folder(folder))
    throw InputError({.where = folder, .what = "is not a folder", .fix = "give --inputs a folder of .npy files"});
  Tensors tensors;
  for (const std::string& text : files) {
    const auto [name, path] = split_assignment("--input", text);
    tensors[name] = load_npy(path);
  }
  if ((folder.empty() && files.empty()) || !looks_like_onnx(read_file_start(model_path, 1))) return tensors;
  const DeclaredInputs declared = declared_inputs(Model::load(model_path));
  read_named(declared.fed, tensors);
  read_named(declared.stored, tensors);  // So that the session refuses them, rather than that they go unnoticed.
  for (const std::string& name : declared.fed) {
    if (!tensors.contains(name)) continue;
    const Shape& shape = tensors[name].shape();
    options.shapes.try_emplace(name, shape.begin() + (options.batches_per_step > 1 && !shape.empty() ? 1 : 0),
                               shape.end());
  }
  return tensors;
}

}  // namespace tilecheck::cli
