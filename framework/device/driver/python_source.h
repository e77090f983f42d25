// The files of python/tilecheck/drivers. The build puts them in the library, so that they are wherever it is.
#pragma once

#include <string_view>
#include <vector>

namespace tilecheck::driver {

struct SourceFile {
  std::string_view name, text;
};

std::vector<SourceFile> python_source();

}  // namespace tilecheck::driver
