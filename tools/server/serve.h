#pragma once

#include <tilecheck/routes.h>

#include <functional>

namespace tilecheck::server {

// Binds, tells `on_bound` the port, and serves until the process ends. It is the entry of the late library "http".
void serve(const Routes& routes, const std::string& host, int port, const std::function<void(int)>& on_bound);

}  // namespace tilecheck::server
