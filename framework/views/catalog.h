// The files that a server was given, as VisualDL sees them: runs, each with workers, each with spans.
#pragma once

#include <tilecheck/report.h>

#include <functional>
#include <mutex>

#include "report/timeline/timeline.h"

namespace tilecheck::views {

// One recording of one file.
struct Profile {
  std::string worker;
  std::string span;
  Report report;
  std::shared_ptr<const Timeline> timeline;  // The report's own or a derived one, with a single recording.

  const Recording& recording() const { return timeline->recordings.front(); }
};

struct Run {
  std::string name;
  std::vector<Profile> profiles;
  std::vector<std::string> errors;  // Of files that could not be read.
};

// A file that was named is a run. So is each folder, at or below one that was named, that holds reports or traces.
// Requests only ever choose among these by name. Safe to use from several threads.
class Catalog {
 public:
  using Loader = std::function<Report(const std::string& path)>;

  // Reads the files that are named at once, and throws InputError for a bad one.
  Catalog(std::vector<std::string> paths, Loader load);
  // A single run, for a page that stands alone.
  Catalog(const std::string& name, const Report& report);

  // The histories that were named.
  const std::vector<std::string>& histories() const { return histories_; }
  // Looks for new files.
  std::vector<std::string> run_names();
  // Reads the files that are new or have changed. Null for an unknown run.
  std::shared_ptr<const Run> run(const std::string& name);

 private:
  struct LoadedFile {
    std::string version;
    std::vector<Profile> profiles;
    std::string error;
  };

  void scan();
  const LoadedFile& loaded(const std::string& path);

  std::vector<std::string> paths_, histories_;
  Loader load_;
  std::shared_ptr<const Run> only_run_;
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> files_by_run_;
  std::map<std::string, LoadedFile> files_;
};

}  // namespace tilecheck::views
