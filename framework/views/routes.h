// The routes below /app/api/. A file adds its own by defining a RouteRegistration.
#pragma once

#include <tilecheck/routes.h>

#include "core/tree_writer.h"
#include "views/catalog.h"

namespace tilecheck::views {

using Parameters = Routes::Parameters;

struct Request {
  Catalog& catalog;
  const Parameters& parameters;

  // Empty if it is absent or `undefined`, which VisualDL's front end sends for a value that it lacks.
  std::string text(const std::string& key) const;
  std::int64_t integer(const std::string& key) const;  // Throws InputError unless it is one.
};

// Writes one value, the answer's `data`. An exception becomes an answer with status -1.
using Handler = std::function<void(const Request&, TreeWriter&)>;
using RunHandler = std::function<void(const Request&, const Run&, TreeWriter&)>;
using ProfileHandler = std::function<void(const Request&, const Profile&, TreeWriter&)>;

// These answer `[]` for an unknown `run`, and null for an unknown `worker` or `span`.
Handler for_run(RunHandler handler);
Handler for_profile(ProfileHandler handler);
// For the viewer: the profile that a parameter names. Throws InputError if there is none.
Profile named_profile(const Request& request, const std::string& key = "report");
Handler for_report(ProfileHandler handler);
// The profile that PREFIXrun, PREFIXworker and PREFIXspan name.
std::optional<Profile> find_profile(const Request& request, const std::string& prefix = "");

struct Route {
  std::string name;  // Such as "profiler/runs" or "viewer/overview".
  Handler handler;
  bool is_gzipped = false;
};

struct RouteRegistration {
  RouteRegistration(std::initializer_list<Route> routes);
};

// The answer whose data `write` writes, or that gives its error.
std::string in_envelope(const std::function<void(TreeWriter&)>& write);
RouteAnswer answer(Catalog& catalog, const std::string& route, const Parameters& parameters);

}  // namespace tilecheck::views
