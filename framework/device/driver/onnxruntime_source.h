// The Python files of tools/drivers/onnxruntime_driver. The build puts them in the library.
#pragma once

#include <string_view>
#include <vector>

namespace tilecheck::driver {

struct SourceFile {
  std::string_view name, text;
};

std::vector<SourceFile> onnxruntime_source();

}  // namespace tilecheck::driver
