#include <tilecheck/version.h>

namespace tilecheck {

std::string_view version() { return TILECHECK_VERSION; }

}  // namespace tilecheck
