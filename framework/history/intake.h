// Gathers what one call adds to a history: reads each file by its kind, and labels the runs as the options say.
#pragma once

#include <list>

#include <tilecheck/history.h>

#include "history/log_format.h"
#include "history/sources.h"
#include "import/input_file.h"

namespace tilecheck::history {

class Intake {
 public:
  // In a preview, a file with no results is listed instead of refused.
  enum class Purpose : std::uint8_t { kStore, kPreview };
  Intake(const HistoryAddOptions& options, Purpose purpose);

  void take_report(const Report& report);
  void take_files(const std::vector<std::string>& paths);

  const std::vector<Run>& runs() const { return runs_; }
  const std::vector<std::string>& histories() const { return histories_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  bool is_ranks_of_one_run(const std::vector<DatedFile>& files) const;
  void take_folder(const std::string& folder);
  bool take_file(const DatedFile& file);  // Returns whether it had any result.
  std::vector<Run> runs_in(const std::string& path);
  Run open_as_report(const std::string& path) const;
  Run run_with_report(const Report& report, const std::string& source) const;
  void label_run(Run& run, const DatedFile& file, bool is_only_run) const;
  void label_results(Run& run, const DatedFile& file) const;
  void require_globs_match() const;
  void note_shared_series();

  const HistoryAddOptions& options_;
  Purpose purpose_;
  std::optional<LogFormat> log_format_;
  std::vector<Run> runs_;
  std::vector<std::string> histories_, notes_;
  std::list<InputFile> history_files_;  // They own the inflated copies.
};

// A run's results as a table for people.
std::string list_run(const Run& run);

}  // namespace tilecheck::history
