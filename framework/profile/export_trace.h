#pragma once

#include <span>

#include "core/tree_writer.h"
#include "report/timeline/timeline.h"

namespace tilecheck::profile {

// Writes a Chrome trace-event object, which Perfetto opens. Categories and arguments are spelt as Kineto spells them.
// Ranks keep their distance in time, as processes of their own.
void write_chrome_trace(std::span<const Recording> recordings, TreeWriter& out);

}  // namespace tilecheck::profile
