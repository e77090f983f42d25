// Checks that a plan is a real plan. It shares no code with the planner: it walks every tile, and asks only the ops'
// own definitions what each piece of work reads.
#pragma once

#include "device_sim/plan.h"

namespace tilecheck::sim {

// The first thing that is wrong, or nothing. It holds a plan to these:
//   every point of every op is computed exactly once;
//   every byte that a tile reads is resident there, or was delivered by an earlier exchange;
//   buffers that are live together never overlap;
//   no step beats the chip's peak.
std::optional<std::string> plan_fault(const Graph& graph, const Plan& plan);

}  // namespace tilecheck::sim
