// What the events of XLA's profiler mean, in an XPlane or in the trace that JAX makes of one.
#pragma once

#include "import/trace/draft.h"

namespace tilecheck::trace {

// Gives each event its kind. A process must be named after its plane, and a thread after its line. An event's label is
// its hlo_op or its step_num.
void apply_xla_meanings(Draft& draft);

}  // namespace tilecheck::trace
