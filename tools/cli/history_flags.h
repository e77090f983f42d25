// The flags with which history commands choose a file and a part of it.
#pragma once

#include <tilecheck/history.h>

#include "cli/command.h"

namespace tilecheck::cli {

struct HistoryFlags {
  std::string database;
  HistorySelection partial;
  std::vector<std::string> tags;

  std::vector<Flag> before(const std::vector<Flag>& own, bool needs_database = true);
  HistorySelection selection() const;
};

// The values of a flag that takes NAME=VALUE.
std::map<std::string, std::string> parse_labels(const std::vector<std::string>& entries, const std::string& flag);

}  // namespace tilecheck::cli
