// Several files that make one report.
#pragma once

#include "import/importer.h"

namespace tilecheck {

// Reads the files of the folder that an importer combines, and passes over reports, models and the like.
Report open_folder(const std::string& folder, const OpenOptions& options);
// Every file must be one that an importer combines.
Report open_file_set(const std::vector<std::string>& paths, const OpenOptions& options);

}  // namespace tilecheck
