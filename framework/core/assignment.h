#pragma once

#include <string_view>

namespace tilecheck {

// Where the '=' of NAME=VALUE is, or npos. The name of a placement may hold one too, as in "ipu.module=encoder=1".
inline std::size_t end_of_option_name(std::string_view text) {
  return text.starts_with("ipu.module=") ? text.rfind('=') : text.find('=');
}

}  // namespace tilecheck
