// What the command's text and the environment say about how to start a driver.
#pragma once

#include "device/driver/process.h"

namespace tilecheck::driver {

std::string environment(const char* name);  // "" if it is not set.
Seconds seconds_from_environment(const char* name, Seconds otherwise);

// Splits at spaces, minding quotes and backslashes as a shell does, and puts `board` in place of {board}.
std::vector<std::string> command_words(const std::string& command, const std::string& board);

}  // namespace tilecheck::driver
