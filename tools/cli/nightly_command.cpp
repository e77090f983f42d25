#include <tilecheck/error.h>

#include "cli/command.h"
#include "core/files.h"
#include "core/text.h"
#include "history/moment.h"
#include "plots/history_figures.h"

namespace tilecheck::cli {
namespace {

using namespace history;

class Nightly : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"BEST_CSV", &best_, "Each network's best time: NAME_bsN,MILLISECONDS", "", true},
            {"LOG", &log_, "Tonight's board log", "", true},
            {"OUT_CSV", &output_, "The comparison to write; a second file ends in _release.csv", "", true},
            {"CHIP", &chip_, "Selects the past logs, ROOT/DAY/perf_result_CHIP/performance.log", "", true},
            {"--history-root", &root_, "The folder of past days (default /data/dailyrelease)", "ROOT"},
            {"--release-list", &release_list_, "The networks of the release file, one to a line", "FILE"},
            {"--date", &date_, "The date to print (default today)", "YYYY-MM-DD"},
            {"--plot", &plots_, "Also draw the history to this .svg, .png or .jpg file", "FILE"}};
  }

  Status run() override {
    // Everything is read before anything is written, so bad input leaves last night's files whole.
    for (const std::string& path : plots_) plots::image_format_of(path);
    const NightlyComparison comparison(read_best_times(best_), read_board_log(log_), date());
    const std::vector<std::string> release = read_release_list(release_list_);
    const std::vector<Day> days = is_folder(root_) ? find_days(root_, chip_) : std::vector<Day>();
    const NightlyHistory past = comparison.read_history(days);

    write_file(output_, comparison.improvement_csv());
    write_file(output_.substr(0, output_.size() - file_extension(output_).size()) + "_release.csv",
               comparison.release_csv(release));
    write_file("performance_history.csv", comparison.history_csv(past));
    plots_.insert(plots_.begin(), "performance_history.jpg");
    for (const std::string& path : plots_)
      write_file(path, plots::render(plots::nightly_figure(past), plots::image_format_of(path)));

    print(comparison.console_lines());
    for (const Day& day : days) print("perf_file:  " + day.log + "\n");
    if (const std::string unknown = comparison.unknown_release_names(release); !unknown.empty()) note(unknown);
    if (past.days.empty()) note(str_cat("There are no past logs of ", chip_, " in ", root_, "; see --history-root."));
    return comparison.fails() ? Status::kFailed : Status::kPassed;
  }

 private:
  std::string date() const {
    return date_.empty() ? local_date_today()
                         : std::string(split(to_iso(require_moment(date_, "--date")), 'T').front());
  }

  std::string best_, log_, output_, chip_, root_ = "/data/dailyrelease", release_list_, date_;
  std::vector<std::string> plots_;
};

const Registration kNightly(
    {"nightly", "Compare a CVITEK board log with the best times so far",
     "tilecheck nightly best_cv183x.csv performance.log improve.csv cv183x --history-root daily",
     make_command<Nightly>});

}  // namespace
}  // namespace tilecheck::cli
