#include "server/http.h"

#include <httplib.h>

#include "core/text.h"
#include "server/gzip.h"
#include "server/page.h"

namespace tilecheck::server {
namespace {

constexpr std::string_view kApiPrefix = "/app/api/";

// Through a provider, which cpp-httplib leaves alone. It would put a plain body through Brotli at its slowest.
void send(httplib::Response& response, int status, const char* type, std::string body) {
  const auto content = std::make_shared<std::string>(std::move(body));
  response.status = status;
  response.set_content_provider(
      content->size(), type, [content](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset < content->size() &&
               sink.write(content->data() + offset, std::min(length, content->size() - offset));
      });
}

void handle(const Routes& routes, const std::string& host, const httplib::Request& request,
            httplib::Response& response) {
  if (!is_own_host(request.get_header_value("Host"), host)) {
    send(response, 403, "text/plain", "This server answers only to its own address.\n");
  } else if (request.method != "GET" && request.method != "HEAD" && request.method != "POST") {
    send(response, 405, "text/plain", "Use GET or POST.\n");
  } else if (request.path.starts_with(kApiPrefix)) {
    RouteAnswer reply =
        routes.answer(request.path.substr(kApiPrefix.size()), {request.params.begin(), request.params.end()});
    send(response, 200, "application/json", reply.is_gzipped ? gzip(reply.json) : std::move(reply.json));
    if (reply.is_gzipped) response.set_header("Content-Encoding", "gzip");
  } else if (request.path == "/" || request.path == "/app" || request.path == "/app/") {
    send(response, 200, "text/html; charset=utf-8", served_page());
  } else {
    send(response, 404, "text/plain", "There is no such page. The viewer is at /.\n");
  }
}

}  // namespace

bool is_own_host(std::string_view header, std::string_view bound_host) {
  const bool is_bracketed = header.starts_with('[');
  const std::string name =
      to_lower(is_bracketed ? header.substr(1, header.find(']') - 1) : header.substr(0, header.find(':')));
  in6_addr address{};
  const bool is_address = inet_pton(is_bracketed ? AF_INET6 : AF_INET, name.c_str(), &address) == 1;
  const bool serves_any_address = bound_host == "0.0.0.0" || bound_host == "::";
  return name == "localhost" || name == "127.0.0.1" || name == "::1" || equals_ignoring_case(name, bound_host) ||
         (is_address && serves_any_address);
}

class HttpServer::Listener : public httplib::Server {};

HttpServer::HttpServer(const Routes& routes, const std::string& host, int port)
    : listener_(std::make_unique<Listener>()) {
  // Answers come before any body is read, so a connection cannot be used again.
  listener_->set_keep_alive_max_count(1);
  listener_->set_pre_routing_handler([routes, host](const httplib::Request& request, httplib::Response& response) {
    // The library would cut the body to a range, yet keep our status of 200.
    const_cast<httplib::Request&>(request).ranges.clear();
    handle(routes, host, request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  listener_->set_default_headers({{"Accept-Ranges", "none"},
                                  {"Cache-Control", "no-store"},
                                  {"X-Content-Type-Options", "nosniff"},
                                  {"X-Frame-Options", "DENY"}});
  // The default, SO_REUSEPORT, would let two servers share a port and each get half of the requests.
  listener_->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  port_ = port == 0 ? listener_->bind_to_any_port(host) : listener_->bind_to_port(host, port) ? port : -1;
  if (port_ < 0) {
    throw InputError({.where = str_cat(host, ":", port),
                      .what = "cannot listen here",
                      .fix = "the port may be in use: choose another with --port, or any free one with --port 0"});
  }
}

HttpServer::~HttpServer() = default;
void HttpServer::run() { listener_->listen_after_bind(); }
void HttpServer::stop() { listener_->stop(); }

}  // namespace tilecheck::server
