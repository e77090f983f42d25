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

}  // namespace tilecheck::cli
