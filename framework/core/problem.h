#pragma once

#include <tilecheck/error.h>

namespace tilecheck {

// The same problem, seen from further out: its place becomes "PLACE: WHERE".
inline Problem inside(const std::string& place, Problem problem) {
  problem.where = problem.where.empty() ? place : place + ": " + problem.where;
  return problem;
}

}  // namespace tilecheck
