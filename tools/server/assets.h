#pragma once

#include <string_view>
#include <vector>

namespace tilecheck::server {

struct Asset {
  std::string_view name;  // Its path below tools/viewer/src, or "libraries/NAME.js".
  std::string_view content;
};

// Defined in a file that the build writes.
std::vector<Asset> viewer_assets();

}  // namespace tilecheck::server
