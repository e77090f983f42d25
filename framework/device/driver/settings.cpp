#include "device/driver/settings.h"

#include <tilecheck/error.h>

#include "core/text.h"

namespace tilecheck::driver {
namespace {

std::vector<std::string> split_words(const std::string& command) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i], next = command[i + 1];
    if (open_quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && next != 0 && (open_quote == 0 || (open_quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += command[++i];
    } else if (open_quote == 0 && (c == '\'' || c == '"')) {
      open_quote = c;
    } else if (open_quote != 0 && c == open_quote) {
      open_quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (open_quote != 0) throw InputError({.where = "driver:" + command, .what = "a quote is never closed"});
  return words;
}

}  // namespace

Seconds seconds_from_environment(const char* name, Seconds otherwise) {
  const std::string text = environment(name);
  if (text.empty()) return otherwise;
  const double seconds = parse_number(text).value_or(0);
  if (seconds <= 0)
    throw InputError({.where = name, .what = "expected a number of seconds above 0, found " + quote(text)});
  return Seconds{seconds};
}

std::vector<std::string> command_words(const std::string& command, const std::string& board) {
  std::vector<std::string> words = split_words(command);
  if (words.empty()) throw InputError({.what = "the device 'driver' needs a command", .fix = "write driver:COMMAND"});
  if (board.empty() && command.find("{board}") != std::string::npos)
    throw InputError({.where = "driver:" + command,
                      .what = "the command has {board}, but no board is chosen",
                      .fix = "set TILECHECK_BOARD, or run it from a suite with a pool of boards"});
  if (words[0].starts_with("~/")) words[0].replace(0, 1, environment("HOME"));
  for (std::string& word : words) word = replace_all(word, "{board}", board);
  return words;
}

}  // namespace tilecheck::driver
