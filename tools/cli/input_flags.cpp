#include "cli/input_flags.h"

#include "cli/compile_flags.h"

namespace tilecheck::cli {

std::vector<Flag> InputFlags::after(std::vector<Flag> own) {
  own.insert(own.end(),
             {{"--inputs", &folder, "A folder of NAME.npy, with % and / in a name written %25 and %2F", "DIR"},
              {"--input", &files, "One input. Those not given are seeded random", "NAME=FILE"}});
  return own;
}

InputFiles InputFlags::to_files() const {
  InputFiles given{.folder = folder};
  for (const std::string& text : files) {
    const auto [name, path] = split_assignment("--input", text);
    given.files[name] = path;
  }
  return given;
}

std::vector<Flag> ComparisonFlags::after(std::vector<Flag> own) {
  own = inputs.after(std::move(own));
  own.insert(own.end(), {{"--expected", &expected, "Compare the outputs with a folder of NAME.npy", "DIR"},
                         {"--reference", &reference, "Or with those of this model, such as the original", "MODEL"}});
  return own;
}

ComparisonFiles ComparisonFlags::to_files() const {
  if (!expected.empty() && !reference.empty()) throw InputError({.what = "give either --expected or --reference"});
  return {inputs.to_files(), expected, reference};
}

}  // namespace tilecheck::cli
