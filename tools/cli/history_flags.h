// The flags with which history commands choose a file and a part of it.
#pragma once

#include "cli/command.h"
#include "history/series.h"

namespace tilecheck::cli {

struct HistoryFlags {
  std::string database;
  history::Selection partial;
  std::vector<std::string> tags;

  std::vector<Flag> before(const std::vector<Flag>& own, bool needs_database = true);
  history::Selection selection() const;
};

}  // namespace tilecheck::cli
