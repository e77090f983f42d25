#pragma once

#include <tilecheck/report_data.h>

namespace tilecheck {

// Holds a report that was built in code to what a file can hold: no count is negative or beyond kMaxCount, and every
// number is finite. Throws InputError with the path of the field.
void check_numbers(const ReportData& report, const std::string& origin);

}  // namespace tilecheck
