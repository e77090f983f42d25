// All that `tilecheck diff` does: it says what changed between two files, and which ops account for it.
#pragma once

#include <tilecheck/open.h>

#pragma GCC visibility push(default)
namespace tilecheck {

enum class DiffFormat : std::uint8_t { kText, kMarkdown, kJson };

struct DiffOptions {
  std::vector<std::string> metrics{};  ///< Queries. By default, every metric that both have.
  std::size_t most_ops = 8;            ///< For each metric.
  DiffFormat format = DiffFormat::kText;
  OpenOptions open{};  ///< A dimension is bound in whichever model has it.
};

/// Each is a snapshot, or whatever open() takes.
std::string diff_files(const std::string& before, const std::string& after, const DiffOptions& options = {});
std::string diff_reports(const Report& before, const Report& after, const DiffOptions& options = {});

}  // namespace tilecheck
#pragma GCC visibility pop
