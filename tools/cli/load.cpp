#include "cli/load.h"

namespace tilecheck::cli {

Report load_report(const std::string& path, const CompileFlags& /*flags*/) { return Report::load(path); }

}  // namespace tilecheck::cli
