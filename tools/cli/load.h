// Turns any FILE of the command line into a report.
#pragma once

#include <tilecheck/report.h>

#include "cli/compile_flags.h"

namespace tilecheck::cli {

// A model, an executable, a report or a trace, told apart by content. A model is compiled, and also run on random
// inputs if `flags.repeat` is set. One that does not fit still gives its report. Safe to call from several threads.
Report load_report(const std::string& path, const CompileFlags& flags);

}  // namespace tilecheck::cli
