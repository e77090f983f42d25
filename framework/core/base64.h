// RFC 4648's Base 64, with padding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tilecheck {

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace tilecheck
