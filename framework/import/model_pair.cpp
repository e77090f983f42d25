#include "import/model_pair.h"

#include <algorithm>

#include "import/input_file.h"
#include "model/onnx_import.h"

namespace tilecheck {

std::vector<std::string> open_dimensions(const std::string& path) {
  InputFile file(path);
  return declared_inputs(Model::load(file.inflated_path())).dims;
}

OpenOptions options_beside(const std::string& path, const std::string& other, OpenOptions options) {
  if (options.options.dims.empty() || format_of(other) != "onnx" || format_of(path) != "onnx") return options;
  const std::vector<std::string> own = open_dimensions(path);
  for (const std::string& name : open_dimensions(other))
    if (std::ranges::count(own, name) == 0) options.options.dims.erase(name);
  return options;
}

}  // namespace tilecheck
