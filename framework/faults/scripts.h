#pragma once

#include <string_view>

namespace tilecheck::faults {

// The text of a file in the folder "scripts".
std::string_view script(std::string_view name);

}  // namespace tilecheck::faults
