// The flags that say what a diff lists, and how and where it is printed.
#pragma once

#include <tilecheck/diff.h>

#include "cli/command.h"

namespace tilecheck::cli {

struct DiffFlags {
  std::string format, output;
  std::optional<std::int64_t> rows;

  std::vector<Flag> after(std::vector<Flag> own);
  DiffOptions options(std::vector<std::string> queries) const;
  void write(const std::string& diff) const;
};

}  // namespace tilecheck::cli
