// What came of giving one model to a compiler.
#pragma once

#include <tilecheck/faults.h>

#include <set>

#include "device/driver/process.h"

namespace tilecheck::faults {

using driver::Seconds;

struct Outcome {
  std::optional<FaultKind> failure{};  // Never kWrong: that is for the judge to say.
  std::string message{};
  Tensors outputs{};
};

// Runs `work` in a child process, so that this one survives its crash or hang. The child has one thread.
Outcome run_in_child(const std::function<Tensors()>& work, Seconds limit);

// A message without its numbers, and without the names of a case, so that it stays the same as the case shrinks.
std::string gist_of(std::string_view message, const std::set<std::string>& names);

}  // namespace tilecheck::faults
