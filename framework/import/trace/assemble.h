#pragma once

#include "import/trace/draft.h"

namespace tilecheck::trace {

// Puts a draft's events on tracks, sorts and nests them, hangs device work on its launch, and finds the owner of each
// memory event. Times then count from the first event.
Recording assemble(Draft draft);

}  // namespace tilecheck::trace
