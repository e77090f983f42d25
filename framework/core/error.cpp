#include <tilecheck/error.h>

namespace tilecheck {
namespace {

std::string message_of(const Problem& problem) {
  std::string text = problem.where.empty() ? problem.what : problem.where + ": " + problem.what;
  if (!problem.fix.empty()) text += "\n  fix: " + problem.fix;
  return text;
}

}  // namespace

Error::Error(Problem problem) : std::runtime_error(message_of(problem)), problem_(std::move(problem)) {}

InternalError::InternalError(std::string what)
    : Error(
          {.where = "internal error", .what = std::move(what), .fix = "this is a bug in tilecheck; please report it"}) {
}

}  // namespace tilecheck
