// Turns any FILE of the command line into a report.
#pragma once

#include <tilecheck/session.h>

#include "cli/compile_flags.h"

namespace tilecheck::cli {

// A model, an executable, a report or a trace, told apart by content. A model is compiled, and also run on random
// inputs if `flags.repeat` is set. One that does not fit still gives its report. Safe to call from several threads.
Report load_report(const std::string& path, const CompileFlags& flags);

// A session of a model or an executable, not yet prepared.
Session open_session(const std::string& path, const CompileFlags& flags, const Options& options);

// The flags' options, with proposals on out of memory unless they were switched off.
Options options_with_advice(const CompileFlags& flags);

// Prepares, and prints the report's warnings. Gives the error if the model does not fit.
std::optional<OutOfMemoryError> prepare(Session& session);

}  // namespace tilecheck::cli
