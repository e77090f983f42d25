// Opens the two sides of a diff.
#pragma once

#include "check/diff.h"

namespace tilecheck {

struct FileDiff {
  Diff diff;
  std::optional<Report> before{}, after{};  // Absent for a file that is only a snapshot.
};

// Throws InputError if the two have no metric in common.
FileDiff open_and_diff(const std::string& before, const std::string& after, const DiffOptions& options);

}  // namespace tilecheck
