#include <tilecheck/open.h>

#include "core/text.h"
#include "device/driver/compiler_files.h"
#include "import/compile.h"
#include "import/file_set.h"
#include "import/recognise.h"
#include "model/python_entry.h"

namespace tilecheck {
namespace {

enum class Wanted { kReport, kSession };

// Null if the file is for the device to read.
const FormatImporter* choose_importer(InputFile& file, const OpenOptions& options, Wanted wanted) {
  const FormatImporter* importer = options.format.empty() ? importer_by_content(file) : &importer_named(options.format);
  const auto serves = [&] {
    return importer != nullptr && (wanted == Wanted::kReport ? bool{importer->read} : bool{importer->open_session});
  };
  if (serves()) return importer;
  if (options.format.empty() && device_takes_own_formats(options)) return nullptr;
  if (importer == nullptr) importer = importer_by_extension(file);
  if (serves()) return importer;
  if (importer == nullptr) refuse_unknown_format(file);
  if (!importer->read) throw InputError({file.name(), importer->refusal.what, importer->refusal.fix});
  throw InputError({file.name(), str_cat("is not a model, but ", importer->summary), "name a model or an executable"});
}

// Calls `read` on a path that the importer can read. Errors name the user's file, not our copy of it.
template <class Read>
auto read_as(const FormatImporter& importer, InputFile& file, const Read& read) {
  const std::string path = importer.inflates ? file.stored_path() : file.inflated_path();
  try {
    return read(path);
  } catch (const InputError& error) {
    const Problem& problem = error.problem();
    if (path == file.name() || !problem.where.starts_with(path)) throw;
    throw InputError({file.name() + problem.where.substr(path.size()), problem.what, problem.fix});
  }
}

// Python is run only when a function in it is named, and only by a driver.
bool is_python_model(const std::string& path, const OpenOptions& options) {
  if (python_entry(path).empty()) return false;
  if (!device_takes_own_formats(options))
    throw InputError({path, "is Python, which this device does not take",
                      "add --device inductor or --device xla, or export the model with tilecheck's Python package"});
  return true;
}

const driver::FolderReaderRegistration kFolderReader([](const std::string& folder) { return open_folder(folder, {}); });

}  // namespace

Report open(const std::string& path, const OpenOptions& options) {
  if (is_folder(path)) return open_folder(path, options);
  if (is_python_model(path, options)) return compile_to_report(model_session, path, options);
  InputFile file(path);
  const FormatImporter* importer = choose_importer(file, options, Wanted::kReport);
  if (importer == nullptr) return compile_to_report(model_session, file.stored_path(), options);
  return read_as(*importer, file, [&](const std::string& readable) {
    return importer->read({.name = path, .paths = {readable}}, options);
  });
}

Report open(const std::vector<std::string>& paths, const OpenOptions& options) {
  if (paths.empty()) throw InputError({.what = "there is no file to open"});
  return paths.size() == 1 ? open(paths.front(), options) : open_file_set(paths, options);
}

Session open_session(const std::string& path, const OpenOptions& options) {
  if (is_python_model(path, options)) return model_session(path, options);
  InputFile file(path);
  const FormatImporter* importer = choose_importer(file, options, Wanted::kSession);
  if (importer == nullptr) return model_session(file.stored_path(), options);
  return read_as(*importer, file,
                 [&](const std::string& readable) { return importer->open_session(readable, options); });
}

}  // namespace tilecheck
