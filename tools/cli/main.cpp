// Parses the command line, runs one command, and turns errors into exit statuses.
#include <tilecheck/error.h>
#include <tilecheck/version.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/command.h"
#include "cli/overwrite.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

CLI::Option* add_flag(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target, flag.help);
}

CLI::Option* add_flag(CLI::App& app, const Flag& flag, std::string* target) {
  return app.add_option(flag.names, *target, flag.help);
}

// Through a callback: CLI11 would split a value in square brackets into several.
CLI::Option* add_flag(CLI::App& app, const Flag& flag, std::vector<std::string>* target) {
  const auto store = [target](const CLI::results_t& values) {
    *target = values;
    return true;
  };
  CLI::Option* option =
      app.add_option(flag.names, store, flag.help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return flag.names.starts_with('-') ? option : option->expected(1, -1)->allow_extra_args();
}

template <class Number>
CLI::Option* add_flag(CLI::App& app, const Flag& flag, std::optional<Number>* target) {
  const auto store = [target, names = flag.names](const CLI::results_t& values) {
    if constexpr (std::is_integral_v<Number>) {
      *target = parse_integer(values.back());
    } else {
      *target = parse_number(values.back());
    }
    if (*target) return true;
    throw InputError({.where = names,
                      .what = str_cat("expected a ", std::is_integral_v<Number> ? "whole " : "", "number, found ",
                                      quote(values.back()))});
  };
  return app.add_option(flag.names, store, flag.help);
}

void declare(CLI::App& app, Command& command) {
  for (const Flag& flag : command.flags()) {
    CLI::Option* option = std::visit([&](auto* target) { return add_flag(app, flag, target); }, flag.target);
    option->type_name(flag.value_name)->required(flag.required);
    if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices));
    if (!flag.may_be_empty)
      option->check([](const std::string& value) { return value.empty() ? "it is empty; is a variable unset?" : ""; });
  }
}

// The parser's own complaint about an unknown word does not say what was meant.
void refuse_extras(const CLI::App& app) {
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (extras.empty()) return;
  const std::string word = extras.front().substr(0, extras.front().find('='));
  const bool is_flag = word.starts_with('-');
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options())
    for (const std::string& name : option->get_lnames())
      if (is_flag) known.push_back("--" + name);
  for (const CLI::App* command : app.get_subcommands(nullptr))
    if (!is_flag) known.push_back(command->get_name());
  if (known.empty()) throw InputError({.what = "unexpected argument " + quote(extras.front()), .fix = "see --help"});
  throw InputError(
      {.what = str_cat("unknown ", is_flag ? "flag " : "command ", quote(word)), .fix = suggest(word, known)});
}

Status run(int argc, char** argv) {
  CLI::App root("Unit tests for what an ML compiler did.", "tilecheck");
  root.set_version_flag("--version", str_cat("tilecheck ", version()));
  root.allow_extras()->require_subcommand(0, 1);
  root.footer(
      "Example:\n  tilecheck check model.onnx --expect 'memory.max_tile <= 560 KiB'\n\n"
      "Exit status: 0 passed; 1 a check failed, or the model does not fit; 2 bad usage or input;\n"
      "3 the device is unavailable or failed; 4 a bug in tilecheck.");

  std::map<const CLI::App*, std::unique_ptr<Command>> by_parser;
  for (const CommandInfo& info : commands()) {
    const std::vector<std::string_view> words = split(info.name, ' ');
    CLI::App* group = words.size() == 1 ? &root : root.get_subcommand(std::string(words.front()));
    CLI::App* parser = group->add_subcommand(std::string(words.back()), info.summary);
    parser->footer("Example:\n  " + replace_all(info.example, "\n", "\n  "));
    if (!info.make || argc < 2 || words.front() != argv[1]) continue;
    Command& command = *(by_parser[parser] = info.make());
    if (std::vector<std::string>* raw = command.raw_arguments()) {
      raw->assign(argv + 2, argv + argc);
      return command.run();
    }
    declare(*parser, command);
  }

  try {
    root.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError({.what = error.what(), .fix = "see --help"});
    root.exit(error);
    return Status::kPassed;
  }
  const CLI::App* chosen = &root;
  for (refuse_extras(root); !chosen->get_subcommands().empty(); refuse_extras(*chosen))
    chosen = chosen->get_subcommands().front();
  if (!by_parser.contains(chosen)) {
    note(chosen->help());
    return Status::kBadInput;
  }
  refuse_overwrites(by_parser[chosen]->flags());
  return by_parser[chosen]->run();
}

// Files are put in place whole or not at all, so there is nothing to tidy.
void say_interrupted(int signal) {
  constexpr std::string_view kMessage = "tilecheck: interrupted\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Status run_and_report_errors(int argc, char** argv) {
  try {
    const Status status = run(argc, argv);
    finish_printing();
    return status;
  } catch (const DeviceError& error) {
    note(str_cat("tilecheck: ", error.what()));
    return Status::kDeviceFailed;
  } catch (const std::bad_alloc&) {
    note("tilecheck: the host is out of memory\n  fix: use a smaller input, or raise the memory limit");
    return Status::kBadInput;
  } catch (const InternalError& error) {
    note(str_cat("tilecheck: ", error.what()));
    return Status::kOurBug;
  } catch (const Error& error) {
    note(str_cat("tilecheck: ", error.what()));
    return Status::kBadInput;
  } catch (const std::exception& error) {
    note(str_cat("tilecheck: ", InternalError(error.what()).what()));
    return Status::kOurBug;
  }
}

}  // namespace
}  // namespace tilecheck::cli

int main(int argc, char** argv) {
  // A closed pipe or a cap on file size becomes a failed write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (std::signal(SIGINT, tilecheck::cli::say_interrupted) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  return static_cast<int>(tilecheck::cli::run_and_report_errors(argc, argv));
}
