#include <tilecheck/error.h>
#include <tilecheck/nightly.h>

#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "history/moment.h"
#include "history/nightly/comparison.h"

namespace tilecheck {
namespace {

std::string date_to_print(const NightlyJob& job) {
  if (job.date.empty()) return history::local_date_today();
  const std::string moment = history::to_iso(history::require_moment(job.date, "--date"));
  return moment.substr(0, moment.find('T'));
}

std::string release_path(const std::string& output) {
  return output.substr(0, output.size() - file_extension(output).size()) + "_release.csv";
}

void require_no_input_among(const std::vector<std::string>& outputs, const NightlyJob& job) {
  std::error_code absent;
  for (const std::string& output : outputs)
    for (const std::string& input : {job.best_csv, job.log, job.release_list})
      if (std::filesystem::equivalent(output, input, absent))
        throw InputError({.where = output,
                          .what = "is an input, and would be written over; nothing was written",
                          .fix = "give the input or the comparison another name"});
}

}  // namespace

NightlyResult run_nightly(const NightlyJob& job) {
  const std::string release_csv = release_path(job.output_csv);
  require_no_input_among({job.output_csv, release_csv, job.history_csv}, job);
  const history::NightlyComparison comparison(history::read_best_times(job.best_csv), history::read_board_log(job.log),
                                              date_to_print(job));
  const std::vector<std::string> release = history::read_release_list(job.release_list);
  std::vector<history::Day> days;
  if (is_folder(job.history_root)) days = history::find_days(job.history_root, job.chip);

  NightlyResult result{.passed = !comparison.fails(),
                       .text = comparison.console_lines(),
                       .notes = comparison.crashes(),
                       .past = comparison.read_history(days)};
  for (const history::Day& day : days) result.text += "perf_file:  " + day.log + "\n";
  if (const std::string unknown = comparison.unknown_release_names(release); !unknown.empty())
    result.notes.push_back(unknown);
  if (result.past.days.empty())
    result.notes.push_back(
        str_cat("There are no past logs of ", job.chip, " in ", job.history_root, "; see --history-root."));

  write_file(job.output_csv, comparison.improvement_csv());
  write_file(release_csv, comparison.release_csv(release));
  write_file(job.history_csv, comparison.history_csv(result.past));
  return result;
}

}  // namespace tilecheck
