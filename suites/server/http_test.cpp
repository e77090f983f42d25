#include "server/http.h"

#include <httplib.h>

#include "../profile/traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::HasSubstr;

TEST(Http, ServesTheViewerAndTheRoutesToItsOwnHostOnly) {
  const tilecheck::Routes routes("r", import_text(training_trace(1)));
  server::HttpServer http(routes, "127.0.0.1", 0);
  std::thread listener([&] { http.run(); });
  httplib::Client client("127.0.0.1", http.port());
  const auto reply = [](const httplib::Result& result) { return result ? *result : httplib::Response{}; };

  EXPECT_THAT(reply(client.Get("/")).body, HasSubstr("importmap"));
  const httplib::Response runs = reply(client.Get("/app/api/profiler/runs", {{"Accept-Encoding", "br, gzip"}}));
  EXPECT_EQ(runs.body, R"({"status":0,"msg":"","data":["r"]})");
  EXPECT_EQ(runs.get_header_value("Content-Type"), "application/json");
  EXPECT_THAT(reply(client.Post("/app/api/component_tabs")).body, HasSubstr("profiler"));
  const httplib::Response trace = reply(client.Get("/app/api/profiler/trace?run=r&worker=t&span=0"));
  EXPECT_EQ(trace.get_header_value("Content-Encoding"), "gzip");
  EXPECT_THAT(trace.body, HasSubstr("aten::mm"));

  const httplib::Response ranged = reply(client.Get("/app/api/profiler/runs", {{"Range", "bytes=2-5"}}));
  EXPECT_EQ(ranged.status, 200);
  EXPECT_EQ(ranged.body, runs.body) << "a status of 200 promises the whole body";
  EXPECT_EQ(ranged.get_header_value("Accept-Ranges"), "none");

  EXPECT_EQ(reply(client.Get("/app/api/profiler/runs", {{"Host", "example.test"}})).status, 403);
  EXPECT_EQ(reply(client.Get("/t.json")).status, 404);
  EXPECT_THAT([&] { server::HttpServer(routes, "127.0.0.1", http.port()); }, Refuses("may be in use"));
  http.stop();
  listener.join();
}

TEST(Http, KnowsItsOwnNames) {
  for (const char* own : {"localhost", "LOCALHOST:80", "127.0.0.1:8040", "[::1]:8040"})
    EXPECT_TRUE(server::is_own_host(own, "127.0.0.1")) << own;
  for (const char* other : {"", "[", "localhost.example.test", "127.0.0.1.example.test:80", "192.0.2.1"})
    EXPECT_FALSE(server::is_own_host(other, "127.0.0.1")) << other;
  EXPECT_TRUE(server::is_own_host("192.0.2.1:8040", "0.0.0.0"));
  EXPECT_FALSE(server::is_own_host("example.test", "0.0.0.0"));
}

TEST(Serve, RefusesABadFileOrPortBeforeItListens) {
  const TemporaryFolder folder;
  EXPECT_EQ(run_tilecheck({"serve", folder / "absent.json", "--port", "0"}).status, 2);
  EXPECT_THAT(run_tilecheck({"serve", folder.path(), "--port", "70000"}).err, HasSubstr("no port 70000"));
}

}  // namespace
}  // namespace tilecheck::suite
