#include "cli/prepare.h"

namespace tilecheck::cli {

OpenOptions options_with_advice(const CompileFlags& flags) {
  CompileFlags advised = flags;
  advised.options.insert(advised.options.begin(), "suggestFixes=true");
  return advised.to_open_options();
}

std::optional<OutOfMemoryError> prepare(Session& session) {
  std::optional<OutOfMemoryError> overflow;
  try {
    session.prepare();
  } catch (const OutOfMemoryError& error) {
    overflow = error;
  }
  if (!session.options().compile_engine) return overflow;
  const Report report = session.report();
  for (const std::string& warning : report.data().warnings) warn(warning);
  return overflow;
}

}  // namespace tilecheck::cli
