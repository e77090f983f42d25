// The flags of every command that may compile a model.
#pragma once

#include <tilecheck/open.h>

#include "cli/command.h"

namespace tilecheck::cli {

struct CompileFlags {
  std::string format;                // Empty to go by content.
  std::string device;                // Empty for the default.
  std::vector<std::string> dims;     // NAME=N
  std::vector<std::string> shapes;   // INPUT=1x3x224x224
  std::vector<std::string> bounds;   // TENSOR=N
  std::vector<std::string> plugins;  // Paths.
  std::vector<std::string> options;  // KEY=VALUE
  std::string target, precision;
  std::optional<std::int64_t> ipus, tiles;
  // For commands that also run it.
  std::optional<std::int64_t> threads, warmup, repeat;

  // A command's own flags followed by these.
  std::vector<Flag> after(std::vector<Flag> own);
  std::vector<Flag> with_run_flags_after(std::vector<Flag> own);

  std::string device_name() const { return device.empty() ? "ipu-model" : device; }
  std::map<std::string, std::string> settings() const;  // By the keys of Options::set().
  // Whoever gives one size twice to `check` may expect both to be checked.
  void warn_of_repeats() const;
  std::vector<std::pair<std::string, std::string>> dim_formulas() const;  // The dimensions that are no plain numbers.
  Options to_options() const;
  OpenOptions to_open_options() const;
};

Flag format_flag(std::string& format);  // --format-in

// The two halves of NAME=VALUE. Throws InputError, naming the flag, if there is no '='.
std::pair<std::string, std::string> split_assignment(const std::string& flag, const std::string& text);

}  // namespace tilecheck::cli
