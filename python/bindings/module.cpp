// tilecheck._core: the library's public calls, as they are. The package's Python files make them pleasant to use.
#include <tilecheck/version.h>

#include "support.h"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's macro.
  using namespace tilecheck::python;
  // Reports that a user's module holds until the interpreter ends are no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = std::string(tilecheck::version());
  bind_errors();
  bind_tensors(module);
  bind_reports(module);
  bind_checks(module);
  bind_sessions(module);
  bind_faults(module);
  bind_history(module);
}
