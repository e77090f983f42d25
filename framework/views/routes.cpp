#include "views/routes.h"

#include "core/text.h"

namespace tilecheck::views {
namespace {

std::map<std::string, Route>& registry() {
  static std::map<std::string, Route> routes;
  return routes;
}

TreeWriter begin_envelope(int status, std::string_view message) {
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_object().field("status", status).field("msg", message).key("data");
  return out;
}

}  // namespace

std::string Request::text(const std::string& key) const {
  const auto found = parameters.find(key);
  return found == parameters.end() || found->second == "undefined" ? "" : found->second;
}

std::int64_t Request::integer(const std::string& key) const {
  if (const auto value = parse_integer(text(key))) return *value;
  throw InputError({.where = key, .what = "expected a whole number, found " + quote(text(key))});
}

Handler for_run(RunHandler handler) {
  return [handler = std::move(handler)](const Request& request, TreeWriter& out) {
    if (const auto run = request.catalog.run(request.text("run"))) {
      handler(request, *run, out);
    } else {
      out.begin_array().end();
    }
  };
}

std::optional<Profile> find_profile(const Request& request, const std::string& prefix) {
  const auto run = request.catalog.run(request.text(prefix + "run"));
  if (!run) return std::nullopt;
  for (const Profile& profile : run->profiles) {
    if (profile.worker == request.text(prefix + "worker") && profile.span == request.text(prefix + "span"))
      return profile;
  }
  return std::nullopt;
}

Handler for_profile(ProfileHandler handler) {
  return for_run([handler = std::move(handler)](const Request& request, const Run& /*run*/, TreeWriter& out) {
    if (const auto profile = find_profile(request)) {
      handler(request, *profile, out);
    } else {
      out.null();
    }
  });
}

Profile named_profile(const Request& request, const std::string& key) {
  const auto name = request.parameters.find(key);
  if (name != request.parameters.end())
    if (const auto profile = request.catalog.profile(name->second)) return *profile;
  throw InputError({.what = str_cat("the report ", quote(request.text(key)), " is gone"), .fix = "reload the page"});
}

Handler for_report(ProfileHandler handler) {
  return [handler = std::move(handler)](const Request& request, TreeWriter& out) {
    handler(request, named_profile(request), out);
  };
}

RouteRegistration::RouteRegistration(std::initializer_list<Route> routes) {
  for (const Route& route : routes) registry().emplace(route.name, route);
}

std::string in_envelope(const std::function<void(TreeWriter&)>& write) {
  try {
    TreeWriter out = begin_envelope(0, "");
    write(out);
    return out.end().take();
  } catch (const std::exception& error) {
    return begin_envelope(-1, error.what()).null().end().take();
  }
}

RouteAnswer answer(Catalog& catalog, const std::string& route, const Parameters& parameters) {
  const auto found = registry().find(route);
  if (found == registry().end()) return {begin_envelope(1, "api not found").null().end().take()};
  return {in_envelope([&](TreeWriter& out) { found->second.handler({catalog, parameters}, out); }),
          found->second.is_gzipped};
}

}  // namespace tilecheck::views
