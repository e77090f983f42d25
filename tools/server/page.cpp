#include "server/page.h"

#include "core/base64.h"
#include "core/text.h"
#include "core/tree_writer.h"
#include "server/assets.h"
#include "server/gzip.h"

namespace tilecheck::server {
namespace {

std::string script_address(std::string_view content) { return "data:text/javascript;base64," + to_base64(content); }

// Scripts and data are in base64, so no text of theirs can end an element. Modules import each other as
// "viewer/NAME.js" through the import map, which spares a bundler.
std::string page(const std::string& title, const std::string& data) {
  std::string styles, libraries;
  TreeWriter imports(TreeFormat::kJsonLine);
  imports.begin_object().key("imports").begin_object();
  for (const Asset& asset : viewer_assets()) {
    if (asset.name.ends_with(".css")) {
      styles += asset.content;
    } else if (asset.name.starts_with("libraries/")) {
      const std::string_view code = asset.content.substr(0, asset.content.find("//# sourceMappingURL"));
      libraries += str_cat("<script src=\"", script_address(code), "\"></script>\n");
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
      "</script>\n<!-- Under the MIT licence: Chart.js, copyright Chart.js Contributors; dagre and graphlib, copyright "
      "Chris Pettitt; Lodash, copyright OpenJS Foundation and other contributors. -->\n",
      libraries, "<body>\n<noscript>The viewer needs JavaScript.</noscript>\n", data,
      "<script type=\"module\">import \"viewer/main.js\";</script>\n</body>\n</html>\n");
}

}  // namespace

std::string served_page() { return page("tilecheck", ""); }

std::string standalone_page(const std::string& title, const SavedAnswers& answers) {
  std::string data;
  for (const auto& [question, json] : answers)
    data += str_cat("<script type=\"application/gzip\" data-question=\"", to_base64(question), "\">",
                    to_base64(gzip(json)), "</script>\n");
  return page(title + " - tilecheck", data);
}

}  // namespace tilecheck::server
