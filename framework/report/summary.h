// A report as text.
#pragma once

#include <tilecheck/report.h>

namespace tilecheck {

// The sections Target, Graph, Memory Usage and Execution, each if the report has something for it.
std::string summarise(const Report& report);

// Which tile or memory space is over capacity, at which step, and what is live there. For a report that does not fit.
std::string describe_out_of_memory(const Report& report);

}  // namespace tilecheck
