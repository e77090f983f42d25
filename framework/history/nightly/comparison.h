// Tonight's times against the best ones, in the files and lines of CVITEK's parse_performance.py.
#pragma once

#include <tilecheck/nightly.h>

#include "history/nightly/inputs.h"

namespace tilecheck::history {

class NightlyComparison {
 public:
  NightlyComparison(NetworkTimes best, NetworkTimes tonight, std::string date);

  std::string improvement_csv() const;
  std::string release_csv(const std::vector<std::string>& names) const;
  std::string console_lines() const;
  // A line for the names that neither input has, or "".
  std::string unknown_release_names(const std::vector<std::string>& names) const;
  std::vector<std::string> crashes() const;  // A line for each network that crashed tonight.
  // Whether a network is slower, lost or crashed.
  bool fails() const;

  NightlyHistory read_history(const std::vector<Day>& days) const;  // The last 30 that have a log.
  std::string history_csv(const NightlyHistory& history) const;

 private:
  std::string header() const;
  std::vector<std::string> keys() const;  // The best file's, then those new tonight.

  NetworkTimes best_, tonight_;
  std::string date_;
};

}  // namespace tilecheck::history
