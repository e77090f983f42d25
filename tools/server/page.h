// The viewer as one HTML file, which loads nothing from anywhere but its own server.
#pragma once

#include <tilecheck/report.h>

namespace tilecheck::server {

// Asks its server for data.
std::string served_page();
// Carries the answers for one report.
std::string standalone_page(const Report& report, const std::string& name);

}  // namespace tilecheck::server
