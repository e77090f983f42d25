// The flags with which history commands choose a history and a part of it.
#pragma once

#include <tilecheck/history.h>

#include "cli/command.h"

namespace tilecheck::cli {

// The history that TILECHECK_DB names, if any.
std::string default_history();
// Throws InputError if there is none.
History open_history(const std::string& address);

struct HistoryFlags {
  std::string database = default_history();
  HistorySelection partial;
  std::vector<std::string> tags;

  std::vector<Flag> before(const std::vector<Flag>& own);
  History open() const { return open_history(database); }
  HistorySelection selection() const;
};

// The values of a flag that takes NAME=VALUE.
std::map<std::string, std::string> parse_labels(const std::vector<std::string>& entries, const std::string& flag);

}  // namespace tilecheck::cli
