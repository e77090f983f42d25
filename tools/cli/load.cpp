#include "cli/load.h"

#include "core/files.h"
#include "profile/import.h"

namespace tilecheck::cli {

Report load_report(const std::string& path, const CompileFlags& /*flags*/) {
  if (is_folder(path) || profile::is_trace(path)) return profile::import_trace(path);
  return Report::load(path);
}

}  // namespace tilecheck::cli
