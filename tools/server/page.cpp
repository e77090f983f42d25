#include "server/page.h"

#include <tilecheck/routes.h>

#include <array>

#include "core/base64.h"
#include "core/text.h"
#include "core/tree_writer.h"
#include "server/assets.h"
#include "server/gzip.h"

namespace tilecheck::server {
namespace {

// The routes that take a profile and need nothing more.
constexpr std::array kProfileRoutes = {"overview", "report",   "operators",    "kernels",
                                       "memory",   "timeline", "communication"};

std::string script_address(std::string_view content) { return "data:text/javascript;base64," + to_base64(content); }

// Scripts and data are in base64, so no text of theirs can end an element. Modules import each other as
// "viewer/NAME.js" through the import map, which spares a bundler.
std::string page(const std::string& title, const std::string& data) {
  std::string styles, library;
  TreeWriter imports(TreeFormat::kJsonLine);
  imports.begin_object().key("imports").begin_object();
  for (const Asset& asset : viewer_assets()) {
    if (asset.name.ends_with(".css")) {
      styles += asset.content;
    } else if (asset.name == "chart.min.js") {
      library = script_address(asset.content.substr(0, asset.content.find("//# sourceMappingURL")));
    } else {
      imports.field(str_cat("viewer/", asset.name), script_address(asset.content));
    }
  }
  return str_cat(
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline' data:; "
      "style-src 'unsafe-inline'; img-src data:; connect-src 'self'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" "
      "href=\"data:,\">\n<title>",
      escape_xml(title), "</title>\n<style>", styles, "</style>\n<script type=\"importmap\">",
      imports.end().end().take(),
      "</script>\n<!-- Chart.js: MIT licence, copyright Chart.js Contributors. -->\n<script src=\"", library,
      "\"></script>\n<body>\n<noscript>The viewer needs JavaScript.</noscript>\n", data,
      "<script type=\"module\">import \"viewer/main.js\";</script>\n</body>\n</html>\n");
}

}  // namespace

std::string served_page() { return page("tilecheck", ""); }

std::string standalone_page(const Report& report, const std::string& name) {
  const Routes routes(name, report);
  std::string data;
  const auto embed = [&](const std::string& id, const std::string& route, const Routes::Parameters& parameters) {
    data += str_cat("<script type=\"application/gzip\" id=\"", id, "\">",
                    to_base64(gzip(routes.answer("viewer/" + route, parameters).json)), "</script>\n");
  };
  embed("data-catalog", "catalog", {});
  const std::vector<Routes::Parameters> recordings = routes.recordings(name);
  for (std::size_t i = 0; i < recordings.size(); ++i)
    for (const char* route : kProfileRoutes) embed(str_cat("data-", route, "-", i), route, recordings[i]);
  return page(name + " - tilecheck", data);
}

}  // namespace tilecheck::server
