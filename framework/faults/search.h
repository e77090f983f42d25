// What reduce, hunt and replay share.
#pragma once

#include "faults/judge.h"

namespace tilecheck::faults {

inline constexpr Seconds kReduceLimit{600}, kHuntLimit{30};

Seconds time_limit(const Suspect& suspect, Seconds otherwise);
Margin margin_for(const Suspect& suspect, const Margin& otherwise);
void say(const Suspect& suspect, const std::string& progress);

// Whether it fails in the same way twice more.
bool is_repeatable(Judge& judge, const Specimen& specimen, const Failure& failure);
// Whether a failure may only mean that the device does not support something.
inline bool may_be_refusal(const Failure& failure) {
  return failure.kind == FaultKind::kError && !failure.only_when_optimised;
}

}  // namespace tilecheck::faults
