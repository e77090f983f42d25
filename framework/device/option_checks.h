#pragma once

#include <tilecheck/options.h>

namespace tilecheck {

// Holds members that were set directly to the same ranges as Options::set() does, and checks the anchors.
void check_options(const Options& options);

// The changed options that can bear on what is compiled, for a report.
std::map<std::string, std::string> compile_options(const Options& options);

}  // namespace tilecheck
