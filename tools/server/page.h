// The viewer as one HTML file, which loads nothing from anywhere but its own server.
#pragma once

#include <tilecheck/routes.h>

namespace tilecheck::server {

// Asks its server for data.
std::string served_page();
// Carries its answers.
std::string standalone_page(const std::string& title, const SavedAnswers& answers);

}  // namespace tilecheck::server
