// XLA's buffer assignment, and the live ranges that newer releases write beside it.
#pragma once

#include "import/text/scan.h"

namespace tilecheck::hlo {

bool is_buffer_assignment(std::string_view text);
bool is_live_ranges(std::string_view text);

// Sets memory.peak and memory.transient, and adds the buffers. The report's ops must be there already. `live_ranges`
// may be null.
void add_buffers(const TextFile& assignment, const TextFile* live_ranges, ReportData& report);

}  // namespace tilecheck::hlo
