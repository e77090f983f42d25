#include "import/file_set.h"

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "import/recognise.h"

namespace tilecheck {
namespace {

std::vector<std::string> visible_files(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error, ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const bool is_broken_link = !entry.exists(ignored);
    if (!file_name(entry.path()).starts_with('.') && (entry.is_regular_file(ignored) || is_broken_link))
      paths.push_back(entry.path());
  }
  if (error) throw InputError({folder, "cannot be listed: " + error.message()});
  std::ranges::sort(paths);
  return paths;
}

// Null also for a file that cannot be looked into. The importer of the others says whether that is a loss.
const FormatImporter* claimant_of(const std::string& path) {
  try {
    InputFile file(path);
    return importer_by_content(file);
  } catch (const InputError&) {
    return nullptr;
  }
}

// Gathers files for the one importer that is to read them all.
class FileSet {
 public:
  FileSet(std::string name, const OpenOptions& options) : options_(options), files_{.name = std::move(name)} {}

  // False for a file that is not to be read with the others.
  bool add(const std::string& path) {
    const FormatImporter* importer = claimant_of(path);
    if (importer == nullptr) files_.unclaimed.push_back(path);
    if (importer == nullptr || !importer->combines_files) return false;
    files_.paths.push_back(path);
    choose(*importer, path);
    return true;
  }

  Report read() {
    if (!options_.format.empty()) {
      importer_ = &importer_named(options_.format);
      if (!importer_->combines_files)
        throw InputError({files_.name, str_cat("the format ", importer_->name, " takes one file"), "name one"});
      if (files_.paths.empty()) files_.paths.swap(files_.unclaimed);
    }
    if (files_.paths.empty())
      throw InputError({files_.name, "is a folder with no trace in it, and no compiler's report",
                        "name a file, or a folder with a trace for each rank or with the files of one compilation"});
    return importer_->read(files_, options_);
  }

 private:
  void choose(const FormatImporter& importer, const std::string& path) {
    if (importer_ == nullptr || importer.refines == importer_->name) importer_ = &importer;
    const bool agrees = &importer == importer_ || importer.name == importer_->refines;
    if (!agrees && options_.format.empty())
      throw InputError({path, str_cat("is in the format ", importer.name, ", and other files in ", importer_->name),
                        "keep the files of one run together, and apart from others"});
  }

  const OpenOptions& options_;
  SourceFiles files_;
  const FormatImporter* importer_ = nullptr;
};

}  // namespace

Report open_folder(const std::string& folder, const OpenOptions& options) {
  FileSet files(folder, options);
  for (const std::string& path : visible_files(folder)) files.add(path);
  return files.read();
}

Report open_file_set(const std::vector<std::string>& paths, const OpenOptions& options) {
  FileSet files(join(paths, ", "), options);
  for (const std::string& path : paths)
    if (!files.add(path))
      throw InputError({path, "cannot be combined with other files", "give one trace for each rank, or a single file"});
  return files.read();
}

}  // namespace tilecheck
