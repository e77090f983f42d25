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

int printing_error = 0;  // The first errno.

void put(std::string_view bytes) {
  if (bytes.empty() || printing_error != 0) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    printing_error = errno;
}

}  // namespace

Registration::Registration(CommandInfo info) {
  const auto place = std::ranges::upper_bound(registry(), info.name, {}, &CommandInfo::name);
  registry().insert(place, std::move(info));
}

const std::vector<CommandInfo>& commands() { return registry(); }

void print(std::string_view text) { put(printable(text)); }

void finish_printing() {
  if (printing_error != 0)
    throw InputError({.where = "standard output", .what = str_cat("cannot write: ", std::strerror(printing_error))});
}

void print_or_write(const std::string& path, std::string_view text, Content content) {
  if (!path.empty() && path != "-") return write_file(path, text);
  if (content == Content::kForPrograms && ::isatty(STDOUT_FILENO) == 0) return put(text);
  print(text);
}

void note(std::string_view line) { std::fputs(str_cat(printable(line), "\n").c_str(), stderr); }
void warn(const std::string& warning) { note("warning: " + warning); }
bool errors_are_terminal() { return ::isatty(STDERR_FILENO) != 0; }

}  // namespace tilecheck::cli
