#include "cli/command.h"

#include <tilecheck/error.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "core/files.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

std::vector<CommandInfo>& registry() {
  static std::vector<CommandInfo> all;
  return all;
}

}  // namespace

Registration::Registration(CommandInfo info) {
  const auto place = std::ranges::upper_bound(registry(), info.name, {}, &CommandInfo::name);
  registry().insert(place, std::move(info));
}

const std::vector<CommandInfo>& commands() { return registry(); }

void print(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw InputError({.where = "standard output", .what = str_cat("cannot write: ", std::strerror(errno))});
}

void print_or_write(const std::string& path, std::string_view text) {
  path.empty() || path == "-" ? print(text) : write_file(path, text);
}

void note(std::string_view line) { std::fputs(str_cat(line, "\n").c_str(), stderr); }
bool output_is_terminal() { return ::isatty(STDOUT_FILENO) != 0; }
bool errors_are_terminal() { return ::isatty(STDERR_FILENO) != 0; }

}  // namespace tilecheck::cli
