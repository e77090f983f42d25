#include "views/folder_scanner.h"

#include <algorithm>
#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "import/recognise.h"

namespace tilecheck::views {
namespace {

constexpr int kDeepestFolder = 8;

std::vector<std::string> visible_files_below(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code error, ignored;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if (is_hidden || entry.depth() == kDeepestFolder) entry.disable_recursion_pending();
    if (!is_hidden && fs::is_regular_file(entry->symlink_status(ignored))) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

std::string file_version(const std::string& path) {
  std::error_code error;
  return str_cat(std::filesystem::file_size(path, error), ' ',
                 std::filesystem::last_write_time(path, error).time_since_epoch().count());
}

FolderScanner::Kind FolderScanner::look_into(const std::string& path) {
  try {
    InputFile file(path);
    const FormatImporter* importer = importer_by_content(file);
    if (importer == nullptr) return Kind::kUnclaimed;
    if (importer->name == "history") return Kind::kHistory;
    if (!importer->read || importer->open_session) return Kind::kIgnored;
    return importer->joins_parts ? Kind::kPart : Kind::kReport;
  } catch (const InputError&) {
    // Loading it will say what is wrong.
    const std::string extension = file_extension(path);
    return extension == ".json" || extension == ".gz" || extension == ".cbor" ? Kind::kReport : Kind::kUnclaimed;
  }
}

FolderScanner::Kind FolderScanner::kind_of(const std::string& path) {
  Seen& seen = seen_[path];
  const std::string version = file_version(path);
  if (seen.version == version) return seen.kind;
  const Kind kind = look_into(path);
  // A report that has been spoilt must not just vanish.
  seen = {version, kind == Kind::kUnclaimed && seen.kind == Kind::kReport ? Kind::kReport : kind};
  return seen.kind;
}

void FolderScanner::scan(const std::string& folder, Found& found) {
  std::map<std::string, std::vector<std::string>> parts_by_folder;
  for (const std::string& path : visible_files_below(folder)) {
    switch (kind_of(path)) {
      case Kind::kUnclaimed: found.unclaimed.push_back(path); break;
      case Kind::kIgnored: break;
      case Kind::kReport: found.sources_by_folder[clean_utf8(parent_folder(path))].push_back({path, {path}}); break;
      case Kind::kPart: parts_by_folder[parent_folder(path)].push_back(path); break;
      case Kind::kHistory: found.histories.push_back(path); break;
    }
  }
  for (auto& [parent, parts] : parts_by_folder)
    found.sources_by_folder[clean_utf8(parent)].push_back({parts.size() == 1 ? parts.front() : parent, parts});
}

}  // namespace tilecheck::views
