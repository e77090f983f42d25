// What PyProf's markers say of a call, in its own list of kernels or in the profile that it was made from.
#pragma once

#include "import/trace/draft.h"
#include "import/trace/literal.h"

namespace tilecheck::trace {

Signature signature_of(const Literal& marker);
// Its frames, which come outermost first, as an event's stack.
std::string stack_of(const Literal& frames);
// A backward call is named after its forward call, with `Backward` added, and borrows its arguments.
void make_backward(Event& call, const Event& forward, const Recording& recording, Interner& intern);

}  // namespace tilecheck::trace
