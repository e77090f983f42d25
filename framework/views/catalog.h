// The files that a server was given. The viewer knows a recording by its name; VisualDL by its run, worker and span.
#pragma once

#include <tilecheck/report.h>

#include <functional>
#include <mutex>

#include "report/timeline/timeline.h"
#include "views/folder_scanner.h"

namespace tilecheck::views {

// One recording of one file.
struct Profile {
  std::string name;  // Its path, and its worker if the file has several. It does not depend on what else is served.
  std::string path;
  std::string worker;
  std::string span;
  Report report;
  std::shared_ptr<const Timeline> timeline;  // The report's own or a derived one, with a single recording.

  const Recording& recording() const { return timeline->recordings.front(); }
};

struct UnreadFile {
  std::string path;
  Problem problem;
};

struct Run {
  std::string name;
  std::vector<Profile> profiles{};
  std::vector<UnreadFile> unread{};
};

struct Contents {
  std::vector<Profile> profiles;  // In the order of the command line.
  std::vector<UnreadFile> unread;
  std::vector<std::string> unclaimed;
};

// The name by which addresses know a file or a server.
std::string name_of_path(const std::string& path);
// Of the report that a history has kept for a run. It is in no list, but can be asked for by this name.
std::string name_of_kept_report(const std::string& history, std::int64_t run);

// A file that was named is a run. So is each folder, at or below one that was named, that holds reports or traces.
// Requests only ever choose among these by name. Safe to use from several threads.
class Catalog {
 public:
  using Loader = std::function<Report(const std::vector<std::string>& files)>;

  // Reads the files that are named at once. Throws InputError for a bad one, unless it is one rank among others.
  Catalog(std::vector<std::string> paths, Loader load);
  // A run for each report, for a page that stands alone.
  explicit Catalog(const std::vector<std::pair<std::string, Report>>& reports);

  // These three look for new files.
  std::vector<std::string> run_names();
  std::vector<std::string> histories();
  Contents contents(const std::string& kept_report = "");  // With that one too, if there is one of that name.

  // These two read the files that are new or have changed. They give nothing for an unknown name.
  std::shared_ptr<const Run> run(const std::string& name);
  std::optional<Profile> profile(const std::string& name);

 private:
  struct Loaded {
    std::string version;
    std::vector<Profile> profiles{};
    std::vector<UnreadFile> unread{};
  };

  void require_readable(const std::vector<std::string>& named);
  void scan();
  bool make_one_report(const std::vector<std::string>& files) const;
  std::vector<Source> split_by_compilation(const Source& source) const;
  const Loaded& loaded(const Source& source);
  std::vector<Profile> kept_profiles(const std::string& name);

  std::vector<std::string> paths_;
  Loader load_;
  std::mutex mutex_;
  FolderScanner scanner_;
  Found found_;
  std::map<std::string, Loaded> loaded_;
  std::map<std::string, std::vector<Profile>> kept_;
};

}  // namespace tilecheck::views
