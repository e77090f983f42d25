// Time in which the host only waits for a device. It grows when a kernel slows, through no fault of the waiting call.
#pragma once

#include "report/timeline/timeline.h"

namespace tilecheck {

// The kind of a metric's part that is such time.
inline constexpr std::string_view kWaitingKind = "waiting";

// For each operator, how long it waited, apart from the operators in it. Zero for other events.
//
// A call that synchronises waits throughout, as does an operator that reads a scalar back. A call that copies waits
// until its copy begins, if it has not returned by then.
std::vector<Nanoseconds> waiting_times(const Recording& recording);

}  // namespace tilecheck
