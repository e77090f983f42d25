#include "views/catalog.h"

#include <tilecheck/history.h>
#include <tilecheck/open.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/files.h"
#include "core/text.h"
#include "history/store/address.h"
#include "history/store/store.h"
#include "profile/derive.h"
#include "views/jobs.h"

namespace tilecheck::views {
namespace {

// "name", then "name (2)" and so on.
std::string unused_name(const std::string& name, const std::function<bool(const std::string&)>& is_used) {
  std::string unused = name;
  for (int copy = 2; is_used(unused); ++copy) unused = str_cat(name, " (", copy, ")");
  return unused;
}

std::vector<Profile> profiles_of(const Report& report, const std::string& path) {
  const std::string name = name_of_path(path), stem = clean_utf8(file_stem(path));
  const auto timeline = profile::timeline_of(report);
  if (!report.data().timeline) return {{name, path, stem, "0", report, timeline}};
  const bool has_several = timeline->recordings.size() > 1;
  std::vector<Profile> profiles;
  std::set<std::string> names;
  for (const Recording& recording : timeline->recordings) {
    ReportData data = report.data();
    if (has_several) data.timeline = std::make_shared<Timeline>(Timeline{{recording}});
    const std::string worker = recording.worker.empty() ? stem : recording.worker;
    const std::string within = str_cat(name, "/", worker, recording.span == "0" ? "" : "." + recording.span);
    const auto is_used = [&](const std::string& each) { return !names.insert(each).second; };
    profiles.push_back(
        {has_several ? unused_name(within, is_used) : name, path, worker, recording.span, Report(data), data.timeline});
  }
  return profiles;
}

void add_profiles(Run& run, const std::vector<Profile>& profiles) {
  for (Profile profile : profiles) {
    profile.worker = unused_name(profile.worker, [&](const std::string& worker) {
      return std::ranges::any_of(
          run.profiles, [&](const Profile& other) { return other.worker == worker && other.span == profile.span; });
    });
    run.profiles.push_back(std::move(profile));
  }
}

void keep_first_of_each(std::vector<std::string>& paths) {
  std::set<std::string> seen;
  std::erase_if(paths, [&](const std::string& path) { return !seen.insert(name_of_path(path)).second; });
}

// "net" of "net.layers.json" and "net.profile.json"; empty if their names do not start with the same word.
std::string common_start(const std::string& first, const std::string& second) {
  const std::size_t length = std::ranges::mismatch(first, second).in1 - first.begin();
  const std::size_t end = first.find_last_of("._-/", length);
  return end == std::string::npos || end == 0 || first[end] == '/' ? "" : first.substr(0, end);
}

bool is_history(const std::string& path) {
  if (history::is_server_address(path)) return true;
  try {
    return format_of(path) == "history";
  } catch (const InputError&) {
    return false;  // Loading it will say what is wrong.
  }
}

}  // namespace

std::string name_of_path(const std::string& path) {
  if (path.starts_with("postgres") && path.find("://") != std::string::npos) return clean_utf8(without_password(path));
  return clean_utf8(std::filesystem::path(path).lexically_normal().string());
}

std::string name_of_kept_report(const std::string& history, std::int64_t run) { return str_cat(history, "@run", run); }

Catalog::Catalog(std::vector<std::string> paths, Loader load) : paths_(std::move(paths)), load_(std::move(load)) {
  for (std::string& path : paths_) {
    if (history::is_server_address(path))
      history::Store(path).read();  // To fail now, and not on the first page.
    else
      while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  }
  keep_first_of_each(paths_);
  scan();
  std::vector<std::string> named = paths_;
  std::erase_if(named, [](const std::string& path) { return is_folder(path) || is_history(path); });
  require_readable(named);
}

Catalog::Catalog(const std::vector<std::pair<std::string, Report>>& reports) {
  for (const auto& [name, report] : reports) {
    paths_.push_back(name);
    found_.sources_by_folder[name] = {{name, {}}};
    loaded_[name] = {.version = "", .profiles = profiles_of(report, name)};
  }
}

void Catalog::require_readable(const std::vector<std::string>& named) {
  Contents contents;
  for (const std::string& path : named) {
    const Loaded& file = loaded({path, {path}});
    contents.profiles.insert(contents.profiles.end(), file.profiles.begin(), file.profiles.end());
    contents.unread.insert(contents.unread.end(), file.unread.begin(), file.unread.end());
  }
  const std::vector<Job> jobs = find_jobs(contents);
  for (const UnreadFile& file : contents.unread) {
    const auto has_lost_it = [&](const Job& job) {
      return std::ranges::count(job.lost, file.path, &LostRank::path) > 0;
    };
    // Loading it again throws the error in its own type, which decides the exit status.
    if (!file_exists(file.path) || std::ranges::none_of(jobs, has_lost_it)) load_({file.path});
  }
}

void Catalog::scan() {
  if (!load_) return;
  found_ = {};
  for (const std::string& path : paths_) {
    if (is_folder(path))
      scanner_.scan(path, found_);
    else if (is_history(path))
      found_.histories.push_back(path);
    else
      found_.sources_by_folder[clean_utf8(path)].push_back({path, {path}});
  }
  keep_first_of_each(found_.histories);
  for (auto& [folder, sources] : found_.sources_by_folder) {
    std::ranges::stable_sort(sources, {}, &Source::path);
    const auto repeats = std::ranges::unique(sources, {}, &Source::path);
    sources.erase(repeats.begin(), repeats.end());
  }
}

std::vector<std::string> Catalog::run_names() {
  const std::lock_guard lock(mutex_);
  scan();
  std::vector<std::string> names;
  for (const auto& [name, sources] : found_.sources_by_folder) names.push_back(name);
  // In the order of the command line.
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return std::ranges::find_if(paths_,
                                [&](const std::string& path) { return name == path || name.starts_with(path + "/"); });
  });
  return names;
}

std::vector<std::string> Catalog::histories() {
  const std::lock_guard lock(mutex_);
  scan();
  return found_.histories;
}

Contents Catalog::contents(const std::string& kept_report) {
  Contents contents;
  std::set<std::string> names;
  for (const std::string& name : run_names()) {
    const auto each = run(name);
    if (!each) continue;
    for (const Profile& profile : each->profiles)
      if (names.insert(profile.name).second) contents.profiles.push_back(profile);
    contents.unread.insert(contents.unread.end(), each->unread.begin(), each->unread.end());
  }
  const std::lock_guard lock(mutex_);
  contents.unclaimed = found_.unclaimed;
  std::ranges::move(kept_profiles(kept_report), std::back_inserter(contents.profiles));
  return contents;
}

bool Catalog::make_one_report(const std::vector<std::string>& files) const {
  try {
    load_(files);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// A folder may hold several compilations. The files of each sort together, and an importer refuses a stranger.
std::vector<Source> Catalog::split_by_compilation(const Source& source) const {
  if (source.files.size() == 1 || make_one_report(source.files)) return {source};
  std::vector<Source> sources;
  for (const std::string& file : source.files) {
    std::vector<std::string> together = sources.empty() ? std::vector<std::string>{} : sources.back().files;
    together.push_back(file);
    const bool is_named_alike = together.size() > 1 && !common_start(together.front(), file).empty();
    if (is_named_alike && make_one_report(together))
      sources.back() = {common_start(together.front(), file), together};
    else
      sources.push_back({file, {file}});
  }
  return sources;
}

const Catalog::Loaded& Catalog::loaded(const Source& source) {
  std::string version;
  for (const std::string& file : source.files) version += str_cat(file, ' ', file_version(file), '\n');
  Loaded& loaded = loaded_[source.path];
  if (loaded.version == version) return loaded;
  Loaded fresh{version};
  for (const Source& each : split_by_compilation(source)) {
    try {
      std::ranges::move(profiles_of(load_(each.files), each.path), std::back_inserter(fresh.profiles));
    } catch (const Error& error) {
      fresh.unread.push_back({each.path, error.problem()});
    }
  }
  return loaded = std::move(fresh);
}

// `name` may go on to one rank of the report.
std::vector<Profile> Catalog::kept_profiles(const std::string& name) {
  constexpr std::size_t kMostHeld = 4;
  for (const std::string& address : found_.histories) {
    const std::string start = name_of_path(address) + "@";
    if (!name.starts_with(start + "run")) continue;
    const std::string report = name.substr(0, name.find('/', start.size()));
    if (const auto held = kept_.find(report); held != kept_.end()) return held->second;
    if (kept_.size() == kMostHeld) kept_.clear();
    std::vector<Profile> profiles = profiles_of(History(address).report(report.substr(start.size())), report);
    return kept_[report] = std::move(profiles);
  }
  return {};
}

std::shared_ptr<const Run> Catalog::run(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto sources = found_.sources_by_folder.find(name);
  if (sources == found_.sources_by_folder.end()) return nullptr;
  auto run = std::make_shared<Run>(Run{name});
  for (const Source& source : sources->second) {
    const Loaded& file = loaded(source);
    add_profiles(*run, file.profiles);
    run->unread.insert(run->unread.end(), file.unread.begin(), file.unread.end());
  }
  std::ranges::stable_sort(run->profiles, {}, [](const Profile& profile) { return profile.recording().rank; });
  return run;
}

std::optional<Profile> Catalog::profile(const std::string& name) {
  const std::lock_guard lock(mutex_);
  for (const auto& [folder, sources] : found_.sources_by_folder) {
    for (const Source& source : sources) {
      const std::string source_name = name_of_path(source.path);
      if (!name.starts_with(source_name) && source_name != ".") continue;
      for (const Profile& profile : loaded(source).profiles)
        if (profile.name == name) return profile;
    }
  }
  for (Profile& profile : kept_profiles(name))
    if (profile.name == name) return std::move(profile);
  return std::nullopt;
}

}  // namespace tilecheck::views
