// The answers behind the viewer and VisualDL's routes, without HTTP. docs/routes.md lists them.
#pragma once

#include <tilecheck/open.h>

#pragma GCC visibility push(default)
namespace tilecheck {

struct RouteAnswer {
  std::string json{};       ///< {"status": 0, "msg": "", "data": ...}
  bool is_gzipped = false;  ///< Whether it is to be sent so.
};

/// Several threads may ask at once.
class Routes {
 public:
  using Parameters = std::map<std::string, std::string>;

  /// Of files, histories, and folders that are looked through afresh. Throws InputError for a bad file.
  Routes(const std::vector<std::string>& paths, const OpenOptions& options);
  /// Of one report, as a run with this name.
  Routes(const std::string& name, const Report& report);

  /// `route` is such as "profiler/runs". An error becomes an answer whose status is not 0.
  RouteAnswer answer(const std::string& route, const Parameters& parameters = {}) const;
  /// The run, worker and span of each recording of a run.
  std::vector<Parameters> recordings(const std::string& run) const;
  bool empty() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tilecheck
#pragma GCC visibility pop
