#pragma once

#include <cstdlib>
#include <string>

namespace tilecheck {

// A variable's value, or "" if it is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace tilecheck
