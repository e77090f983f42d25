// Inputs and outputs on their way between the host and the tiles.
#pragma once

#include "device_sim/program.h"

namespace tilecheck::sim {

// Once every op is planned: fills in the program's first step, which brings the inputs, and adds its last.
void add_host_streams(const Graph& graph, Program& program);

}  // namespace tilecheck::sim
