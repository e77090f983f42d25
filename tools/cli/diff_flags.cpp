#include "cli/diff_flags.h"

#include <tilecheck/error.h>

namespace tilecheck::cli {

std::vector<Flag> DiffFlags::after(std::vector<Flag> own) {
  own.insert(own.end(), {{"--top", &rows, "How many ops to list for each metric (default 8)", "N"},
                         {"--format", &format, "How to print it", "", false, {"text", "markdown", "json"}},
                         written({"-o,--output", &output, "Write to this file", "FILE"})});
  return own;
}

DiffOptions DiffFlags::options(std::vector<std::string> queries) const {
  if (rows && *rows < 1) throw InputError({.where = "--top", .what = "must be at least 1"});
  DiffOptions result{.metrics = std::move(queries)};
  if (rows) result.most_ops = *rows;
  if (format == "json") result.format = DiffFormat::kJson;
  if (format == "markdown") result.format = DiffFormat::kMarkdown;
  return result;
}

void DiffFlags::write(const std::string& diff) const {
  print_or_write(output, diff, format == "json" ? Content::kForPrograms : Content::kForPeople);
}

}  // namespace tilecheck::cli
