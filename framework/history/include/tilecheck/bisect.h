// Finds the commit behind a step in a history, by driving `git bisect` in the current folder.
#pragma once

#include <tilecheck/history.h>

#include <functional>

#pragma GCC visibility push(default)
namespace tilecheck {

struct BisectOptions {
  /// A program and its arguments. It measures the commit that is checked out, and prints the figure as its last line.
  /// Status 125 says that this commit cannot be measured.
  std::vector<std::string> command{};
  std::string result_file{};  ///< If set, the command writes this instead: anything that History::add_files() takes.

  std::string history{};         ///< Its newest step for the worse gives the commits, the direction and the noise.
  HistorySelection selection{};  ///< Must leave one series that has such a step.
  std::string good{}, bad{};     ///< In place of the history's commits. With both, no history is needed.

  std::function<void(const std::string& line)> progress = [](const std::string& /*line*/) {};
};

struct Bisection {
  std::string commit{};  ///< Empty unless one commit was found, and fresh measurements set it apart from its parent.
  std::string text{};    ///< The result, for people.
};

/// Leaves the repository as it found it. Throws InputError if it has uncommitted changes, or if the command fails.
Bisection bisect(const BisectOptions& options);

}  // namespace tilecheck
#pragma GCC visibility pop
