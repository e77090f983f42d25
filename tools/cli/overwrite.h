// No command writes over a file that it reads, or writes two things to one file.
#pragma once

#include "cli/command.h"

namespace tilecheck::cli {

// These throw InputError. Paths are compared as files, so a link or another spelling does not get past them.
void refuse_overwrite(const std::string& output, const std::string& input);
// Each flag that is marked as written, against the values of all the others.
void refuse_overwrites(const std::vector<Flag>& flags);

}  // namespace tilecheck::cli
