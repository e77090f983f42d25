// A report's invariants: parts add up, nothing is over capacity unless the report says so, every reference resolves.
#pragma once

#include <tilecheck/report_data.h>

namespace tilecheck {

// Throws InputError with the path of the first field that breaks one.
void validate(const ReportData& report, const std::string& origin);
// The same for one more run of a report that is valid. Paths start at the run.
void validate_run(const ReportData& report, const RunRecord& run, const std::string& origin);

}  // namespace tilecheck
