#pragma once

#include <string>

namespace tilecheck {

// Whoever names a folder of inputs means its files to be used.
[[noreturn]] void fail_folder_without_inputs(const std::string& folder, const std::string& first_input);

}  // namespace tilecheck
