#include <tilecheck/error.h>

#include "core/text.h"

namespace tilecheck {
namespace {

// Any argument may be a database's address, also where a file was expected.
Problem without_passwords(Problem problem) {
  for (std::string* part : {&problem.where, &problem.what, &problem.fix}) *part = without_password(*part);
  return problem;
}

std::string message_of(const Problem& problem) {
  std::string text = problem.where.empty() ? problem.what : problem.where + ": " + problem.what;
  if (!problem.fix.empty()) text += "\n  fix: " + problem.fix;
  return text;
}

}  // namespace

Error::Error(Problem problem)
    : std::runtime_error(message_of(without_passwords(problem))), problem_(without_passwords(std::move(problem))) {}

InternalError::InternalError(std::string what)
    : Error(
          {.where = "internal error", .what = std::move(what), .fix = "this is a bug in tilecheck; please report it"}) {
}

}  // namespace tilecheck
