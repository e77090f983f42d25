// What the commands that compile one model share.
#pragma once

#include "cli/compile_flags.h"

namespace tilecheck::cli {

// The flags' options, with proposals on out of memory unless they were switched off.
OpenOptions options_with_advice(const CompileFlags& flags);

// Prepares, and prints the report's warnings. Gives the error if the model does not fit.
std::optional<OutOfMemoryError> prepare(Session& session);

}  // namespace tilecheck::cli
