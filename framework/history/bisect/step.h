// The step that a bisect is to explain, as a history shows it.
#pragma once

#include <tilecheck/bisect.h>

#include "history/bisect/evidence.h"
#include "history/series.h"

namespace tilecheck::history {

struct SoughtStep {
  std::string good{}, bad{};  // Commits.
  Expectation expected{};
  std::string model{}, metric{};  // Globs, which choose among the results in a file.
  std::string description{};      // Empty without a history.
};

// Throws InputError unless the options name one step.
SoughtStep sought_step(const BisectOptions& options);

}  // namespace tilecheck::history
