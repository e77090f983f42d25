#include <tilecheck/routes.h>

#include "views/routes.h"

namespace tilecheck {
namespace {

// The viewer shows the remedies of a model that does not fit, and steps through its passes.
OpenOptions with_all_that_is_shown(OpenOptions options) {
  options.options.suggest_fixes = true;
  if (options.device.empty() || options.devices.open(options.device)->info().honours("debug.retainPassIr"))
    options.options.debug.retain_pass_ir = true;
  return options;
}

Report open_to_view(const std::vector<std::string>& files, const OpenOptions& options) {
  // An executable was compiled already, and takes no options of that kind.
  const bool is_compiled = format_of(files.front()) == "executable";
  return open(files, is_compiled ? options : with_all_that_is_shown(options));
}

}  // namespace

struct Routes::State : views::Catalog {
  using Catalog::Catalog;
};

Routes::Routes(const std::vector<std::string>& paths, const OpenOptions& options)
    : state_(std::make_shared<State>(
          paths, [options](const std::vector<std::string>& files) { return open_to_view(files, options); })) {}

Routes::Routes(const std::string& name, const Report& report)
    : state_(std::make_shared<State>(std::vector{std::pair(name, report)})) {}

RouteAnswer Routes::answer(const std::string& route, const Parameters& parameters) const {
  return views::answer(*state_, route, parameters);
}

bool Routes::empty() const { return state_->run_names().empty() && state_->histories().empty(); }

}  // namespace tilecheck
