// Keeps separate jobs on one machine off the same board.
#pragma once

#include <memory>
#include <string>

#include "device/driver/descriptor.h"

namespace tilecheck::driver {

// Waits for the board's lock file, and throws DeviceError if that takes too long. Callers in one process share the
// lock. The system drops it when the last copy of the descriptor closes, so a killed job leaves none behind.
std::unique_ptr<const Descriptor> lock_board(const std::string& board);

}  // namespace tilecheck::driver
