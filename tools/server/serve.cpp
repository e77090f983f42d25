#include "server/serve.h"

#include "server/http.h"

namespace tilecheck::server {

void serve(const Routes& routes, const std::string& host, int port, const std::function<void(int)>& on_bound) {
  HttpServer http(routes, host, port);
  on_bound(http.port());
  http.run();
}

extern "C" [[gnu::visibility("default")]] const auto kTilecheckEntry = &serve;

}  // namespace tilecheck::server
