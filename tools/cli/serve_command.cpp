#include "cli/compile_flags.h"
#include "cli/history_flags.h"
#include "cli/late_library.h"
#include "core/text.h"
#include "server/serve.h"

namespace tilecheck::cli {
namespace {

constexpr int kDefaultPort = 8040, kLastPort = 65535;

class Serve : public Command {
 public:
  std::vector<Flag> flags() override {
    return compile_.with_run_flags_after(
        {{"PATH", &paths_, "Models, reports, traces, histories, or folders of them (default $TILECHECK_DB)"},
         {"--port", &port_, "8040 by default; 0 picks a free one", "N"},
         {"--host", &host_, "Listen here, not on loopback. Anyone who can reach it can read the files", "ADDRESS"}});
  }

  Status run() override {
    if (paths_.empty() && default_history().empty())
      throw InputError({.what = "PATH is required", .fix = "name what to serve, or set TILECHECK_DB"});
    if (paths_.empty()) paths_ = {default_history()};
    if (port_ && (*port_ < 0 || *port_ > kLastPort))
      throw InputError({"--port", str_cat("there is no port ", *port_), "use 0 to 65535"});
    if (host_.empty()) throw InputError({"--host", "is empty", "leave it out to listen on loopback"});
    const Routes routes(paths_, compile_.to_open_options());
    const auto announce = [&](int port) {
      const bool is_ipv6 = host_.find(':') != std::string::npos;
      print(str_cat("Serving at http://", is_ipv6 ? "[" + host_ + "]" : host_, ":", port, "/ (Ctrl-C stops it)\n"));
      if (routes.empty()) note("There is no report or trace there yet. Reload the page when there is.");
    };
    late_entry<decltype(server::serve)>("http")(routes, host_, static_cast<int>(port_.value_or(kDefaultPort)),
                                                announce);
    return Status::kPassed;
  }

 private:
  std::vector<std::string> paths_;
  std::optional<std::int64_t> port_;
  std::string host_ = "127.0.0.1";
  CompileFlags compile_;
};

const Registration kServe({"serve", "Open the viewer on reports and traces",
                           "tilecheck serve before.cbor after.cbor traces/ --port 0", make_command<Serve>});

}  // namespace
}  // namespace tilecheck::cli
