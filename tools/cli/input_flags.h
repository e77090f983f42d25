// The flags that give a model its inputs.
#pragma once

#include <tilecheck/inputs.h>

#include "cli/command.h"

namespace tilecheck::cli {

struct InputFlags {
  std::string folder;
  std::vector<std::string> files;  // NAME=FILE

  std::vector<Flag> after(std::vector<Flag> own);
  InputFiles to_files() const;
};

// And those that say what its outputs should be.
struct ComparisonFlags {
  InputFlags inputs;
  std::string expected, reference;

  std::vector<Flag> after(std::vector<Flag> own);
  bool has_reference() const { return !expected.empty() || !reference.empty(); }
  ComparisonFiles to_files() const;
};

}  // namespace tilecheck::cli
