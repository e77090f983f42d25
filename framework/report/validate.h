// A report's invariants: parts add up, nothing is over capacity unless the report says so, every reference resolves.
#pragma once

#include <tilecheck/report_data.h>

namespace tilecheck {

// Throws InputError with the path of the first field that breaks one.
void validate(const ReportData& report, const std::string& origin);

}  // namespace tilecheck
