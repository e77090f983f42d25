#pragma once

#include <string>
#include <string_view>

namespace tilecheck::server {

std::string gzip(std::string_view bytes);

}  // namespace tilecheck::server
