#pragma once

#include "import/xla/hlo_text.h"

namespace tilecheck::hlo {

// The instructions that do work, from the entry on, with the bodies of loops, branches and calls nested in them. What
// a fusion holds is in its sources.
std::vector<OpRecord> ops_of(const Module& module, const std::string& origin);

// HLO's opcodes, so that a rule can ask for none of one.
std::vector<std::string> opcodes();

}  // namespace tilecheck::hlo
