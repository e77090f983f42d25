// What the command's text and the environment say about how to start a driver.
#pragma once

#include "core/environment.h"
#include "device/driver/process.h"

namespace tilecheck::driver {

Seconds seconds_from_environment(const char* name, Seconds otherwise);

// Splits at spaces, minding quotes and backslashes as a shell does, and puts `board` in place of {board}.
std::vector<std::string> command_words(const std::string& command, const std::string& board);

}  // namespace tilecheck::driver
