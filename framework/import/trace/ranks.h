// Makes one report of the traces of a job's ranks.
#pragma once

#include "import/importer.h"
#include "import/trace/draft.h"

namespace tilecheck::trace {

using DraftReader = std::function<Draft(const std::string& path)>;

// Why a file in no known format is a rank that was lost, or "" if it is something else, such as a file of settings.
std::string why_lost(const std::string& path, const std::vector<std::string>& ranks);

// What was skipped or repaired is in the report's warnings. Beside a file that can be read, one that cannot is a loss
// that `trace.skipped` counts; so is an unclaimed file that was evidently meant as a rank.
Report read_ranks(const SourceFiles& files, const DraftReader& read);

}  // namespace tilecheck::trace
