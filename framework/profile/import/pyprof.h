// What PyProf's parse stage prints: a Python literal for each kernel, with the markers of the call that launched it.
#pragma once

#include <string>

#include "profile/import/draft.h"

namespace tilecheck::profile {

bool starts_like_pyprof(const std::string& path);

// Each call becomes an operator inside ranges for its layers. A backward call is named after its forward call, with
// `Backward` added, and borrows its arguments. Records without times are laid end to end.
Draft read_pyprof(const std::string& path);

}  // namespace tilecheck::profile
