// The flags of every command that judges, and the exit status that goes with its results.
#pragma once

#include <tilecheck/results.h>

#include "cli/command.h"

namespace tilecheck::cli {

struct ResultFiles {
  std::string junit, markdown;

  std::vector<Flag> after(std::vector<Flag> own);
  Status write(const std::vector<SuiteResult>& results, const std::string& title) const;
};

}  // namespace tilecheck::cli
