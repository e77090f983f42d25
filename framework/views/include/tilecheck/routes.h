// The answers behind the viewer and VisualDL's routes, without HTTP. docs/routes.md lists them.
#pragma once

#include <tilecheck/diff.h>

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
  bool empty() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// All that the viewer will ask, for a page that has no server: each answer's JSON, by its question.
using SavedAnswers = std::map<std::string, std::string>;
SavedAnswers saved_answers(const std::string& name, const Report& report);
/// Of the two files of a diff, and their comparison.
SavedAnswers saved_answers(const std::string& before, const std::string& after, const DiffOptions& options);

}  // namespace tilecheck
#pragma GCC visibility pop
