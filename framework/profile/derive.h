#pragma once

#include <tilecheck/report.h>

#include "report/timeline/timeline.h"

namespace tilecheck::profile {

// A report's own timeline, or one inference laid out from what it does have: the times of ops in its latest run that
// has them, else its compiled steps, else the cycles of its ops. With none of these, a recording without events.
//
// A derived operator is named by its op's type and labelled with its name. Compute steps become kernels, and steps
// that move data become copies.
std::shared_ptr<const Timeline> timeline_of(const Report& report);

// Whether the report has cycles but no clock, so that timeline_of() lets a nanosecond stand for a cycle.
bool timeline_is_in_cycles(const Report& report);

}  // namespace tilecheck::profile
