// Runs a program to its end, with no shell between.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilecheck::history {

struct ProgramEnd {
  int status = 0;  // As a shell gives it: 128 and the number of a signal, if one killed it.
  std::string output;
};

enum class Errors : std::uint8_t { kShown, kInOutput };

// Throws InputError if it cannot be started.
ProgramEnd run_to_end(std::vector<std::string> words, Errors errors);

}  // namespace tilecheck::history
