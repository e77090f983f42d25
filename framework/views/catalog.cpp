#include "views/catalog.h"

#include <algorithm>
#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "import/recognise.h"
#include "profile/derive.h"

namespace tilecheck::views {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestFolder = 8;

std::vector<Profile> profiles_of(const Report& report, const std::string& name) {
  const auto timeline = profile::timeline_of(report);
  if (!report.data().timeline) return {{name, "0", report, timeline}};
  std::vector<Profile> profiles;
  for (const Recording& recording : timeline->recordings) {
    ReportData data = report.data();
    if (timeline->recordings.size() > 1) data.timeline = std::make_shared<Timeline>(Timeline{{recording}});
    profiles.push_back(
        {recording.worker.empty() ? name : recording.worker, recording.span, Report(data), data.timeline});
  }
  return profiles;
}

void add_profiles(Run& run, const std::vector<Profile>& profiles) {
  for (Profile profile : profiles) {
    const std::string worker = profile.worker;
    const auto is_same = [&](const Profile& other) {
      return other.worker == profile.worker && other.span == profile.span;
    };
    for (int copy = 2; std::ranges::any_of(run.profiles, is_same); ++copy)
      profile.worker = str_cat(worker, " (", copy, ")");
    run.profiles.push_back(std::move(profile));
  }
  std::ranges::stable_sort(run.profiles, {}, [](const Profile& profile) { return profile.recording().rank; });
}

// Models are left out: a folder of them would take long to compile.
bool is_report_or_trace(const std::string& path) {
  const std::string extension = file_extension(path);
  if (extension != ".json" && extension != ".gz" && extension != ".cbor") return false;
  try {
    InputFile file(path);
    const FormatImporter* importer = importer_by_content(file);
    return importer != nullptr && importer->read && !importer->open_session;
  } catch (const InputError&) {
    return true;  // Loading it will say what is wrong.
  }
}

bool is_history(const std::string& path) { return format_of(path) == "history"; }

std::string version_of(const std::string& path) {
  std::error_code error;
  return str_cat(fs::file_size(path, error), ' ', fs::last_write_time(path, error).time_since_epoch().count());
}

}  // namespace

Catalog::Catalog(std::vector<std::string> paths, Loader load) : paths_(std::move(paths)), load_(std::move(load)) {
  std::ranges::copy_if(paths_, std::back_inserter(histories_), is_history);
  std::erase_if(paths_, is_history);
  for (std::string& path : paths_) {
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    if (!is_folder(path)) files_[path] = {version_of(path), profiles_of(load_(path), clean_utf8(file_stem(path)))};
  }
  scan();
}

Catalog::Catalog(const std::string& name, const Report& report) {
  Run run{name};
  add_profiles(run, profiles_of(report, name));
  only_run_ = std::make_shared<Run>(std::move(run));
}

// Links inside a folder are not followed: they could lead anywhere.
void Catalog::scan() {
  files_by_run_.clear();
  for (const std::string& path : paths_) {
    if (!is_folder(path)) files_by_run_[clean_utf8(path)].push_back(path);
    std::error_code error;
    fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
    for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      std::error_code ignored;
      const bool is_hidden = entry->path().filename().string().starts_with('.');
      if (is_hidden || entry.depth() == kDeepestFolder) entry.disable_recursion_pending();
      if (!is_hidden && fs::is_regular_file(entry->symlink_status(ignored)) &&
          (files_.contains(entry->path()) || is_report_or_trace(entry->path()))) {
        files_by_run_[clean_utf8(entry->path().parent_path().string())].push_back(entry->path());
      }
    }
  }
  for (auto& [name, files] : files_by_run_) {
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());
  }
}

std::vector<std::string> Catalog::run_names() {
  if (only_run_) return {only_run_->name};
  const std::lock_guard lock(mutex_);
  scan();
  std::vector<std::string> names;
  for (const auto& [name, files] : files_by_run_) names.push_back(name);
  // In the order of the command line.
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return std::ranges::find_if(paths_,
                                [&](const std::string& path) { return name == path || name.starts_with(path + "/"); });
  });
  return names;
}

const Catalog::LoadedFile& Catalog::loaded(const std::string& path) {
  LoadedFile& file = files_[path];
  const std::string version = version_of(path);
  if (file.version == version) return file;
  file = {version};
  try {
    file.profiles = profiles_of(load_(path), clean_utf8(file_stem(path)));
  } catch (const std::exception& error) {
    file.error = error.what();
  }
  return file;
}

std::shared_ptr<const Run> Catalog::run(const std::string& name) {
  if (only_run_) return name == only_run_->name ? only_run_ : nullptr;
  const std::lock_guard lock(mutex_);
  const auto files = files_by_run_.find(name);
  if (files == files_by_run_.end()) return nullptr;
  auto run = std::make_shared<Run>(Run{name});
  for (const std::string& path : files->second) {
    const LoadedFile& file = loaded(path);
    add_profiles(*run, file.profiles);
    if (!file.error.empty()) run->errors.push_back(file.error);
  }
  return run;
}

}  // namespace tilecheck::views
