#include "core/text.h"
#include "import/compile.h"
#include "session/executable_file.h"

namespace tilecheck {
namespace {

Session executable_session(const std::string& path, const OpenOptions& options) {
  Session session = Session::load_executable(path, options.options);
  if (!options.device.empty() && options.device != session.device().name)
    throw InputError({.where = path,
                      .what = str_cat("was compiled for ", session.device().name, ", not ", options.device),
                      .fix = "compile the model for that device"});
  return session;
}

// Its stored report needs no plug-in, so it is loaded whole only if there is something to check or to run.
Report read_executable(const SourceFiles& files, const OpenOptions& options) {
  const std::string& path = files.paths.front();
  if (options.device.empty() && options.options.changed().empty() && options.run != RunModel::kYes &&
      !options.comparison)
    return executable_report(path);
  return compile_to_report(executable_session, path, options);
}

const ImporterRegistration kExecutable({
    .name = "executable",
    .summary = "an executable that tilecheck saved",
    .recognises = [](const FileStart& file) { return looks_like_executable(file.bytes); },
    .extensions = {".popef"},
    .read = read_executable,
    .open_session = executable_session,
});

}  // namespace
}  // namespace tilecheck
