#include <tilecheck/routes.h>

#include "views/routes.h"

namespace tilecheck {

struct Routes::State : views::Catalog {
  using Catalog::Catalog;
};

Routes::Routes(const std::vector<std::string>& paths, const OpenOptions& options)
    : state_(std::make_shared<State>(paths, [options](const std::string& path) { return open(path, options); })) {}

Routes::Routes(const std::string& name, const Report& report) : state_(std::make_shared<State>(name, report)) {}

RouteAnswer Routes::answer(const std::string& route, const Parameters& parameters) const {
  return views::answer(*state_, route, parameters);
}

std::vector<Routes::Parameters> Routes::recordings(const std::string& run) const {
  std::vector<Parameters> all;
  if (const auto found = state_->run(run))
    for (const views::Profile& profile : found->profiles)
      all.push_back({{"run", run}, {"worker", profile.worker}, {"span", profile.span}});
  return all;
}

bool Routes::empty() const { return state_->run_names().empty() && state_->histories().empty(); }

}  // namespace tilecheck
