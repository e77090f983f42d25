#pragma once

#include <string_view>

/// The release of these headers.
#define TILECHECK_VERSION "0.1.0"

#pragma GCC visibility push(default)
namespace tilecheck {

/// The release of the library in use, such as "0.1.0".
std::string_view version();

}  // namespace tilecheck
#pragma GCC visibility pop
