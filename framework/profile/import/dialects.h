#pragma once

#include "profile/import/draft.h"
#include "profile/json/literal.h"

namespace tilecheck::profile {

// Recognises which profiler wrote a draft, from its categories and the entries beside its events, and gives each
// event the kind that it has in that dialect.
void apply_dialect(Draft& draft, const Literal& entries);

}  // namespace tilecheck::profile
