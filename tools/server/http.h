#pragma once

#include <tilecheck/routes.h>

namespace tilecheck::server {

// Serves the viewer at / and the routes at /app/api/. No request ever names a file.
class HttpServer {
 public:
  // Binds at once; port 0 picks a free one. Throws InputError if it cannot.
  HttpServer(const Routes& routes, const std::string& host, int port);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const { return port_; }
  void run();  // Until another thread calls stop().
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
  int port_ = 0;
};

// Whether a Host header can only mean this server. Another site's name, pointed at this machine, must not get in.
bool is_own_host(std::string_view header, std::string_view bound_host);

}  // namespace tilecheck::server
