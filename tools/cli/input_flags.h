// The flags that give a model its inputs.
#pragma once

#include <tilecheck/options.h>

#include "cli/command.h"

namespace tilecheck::cli {

struct InputFlags {
  std::string folder;
  std::vector<std::string> files;  // NAME=FILE

  std::vector<Flag> after(std::vector<Flag> own);

  // Reads the inputs of a model that is not yet compiled, and binds its open dimensions to their shapes.
  Tensors read_and_bind(const std::string& model_path, Options& options) const;
  // Adds those that the folder holds for these names.
  void read_named(const std::vector<std::string>& names, Tensors& tensors) const;
};

}  // namespace tilecheck::cli
