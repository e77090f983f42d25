#pragma once

#include <string>

#include "core/files.h"

namespace tilecheck {

// The NAME of "FILE.py:NAME". Empty for any other path, and for a file that really has such a name.
inline std::string python_entry(const std::string& path) {
  constexpr std::string_view kMarker = ".py:";
  const std::size_t marker = path.rfind(kMarker);
  if (marker == std::string::npos || path.find('/', marker) != std::string::npos || file_exists(path)) return "";
  return path.substr(marker + kMarker.size());
}

}  // namespace tilecheck
