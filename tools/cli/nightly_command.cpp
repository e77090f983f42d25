#include <tilecheck/nightly.h>

#include "cli/command.h"
#include "cli/late_library.h"
#include "core/files.h"
#include "plots/history_figures.h"

namespace tilecheck::cli {
namespace {

class Nightly : public Command {
 public:
  std::vector<Flag> flags() override {
    return {
        {"BEST_CSV", &job_.best_csv, "Each network's best time: NAME_bsN,MILLISECONDS", "", true},
        {"LOG", &job_.log, "Tonight's board log", "", true},
        written({"OUT_CSV", &job_.output_csv, "The comparison to write; a second file ends in _release.csv", "", true}),
        {"CHIP", &job_.chip, "Selects the past logs, ROOT/DAY/perf_result_CHIP/performance.log", "", true},
        {"--history-root", &job_.history_root, "The folder of past days (default /data/dailyrelease)", "ROOT"},
        {"--release-list", &job_.release_list, "The networks of the release file, one to a line", "FILE"},
        {"--date", &job_.date, "The date to print (default today)", "YYYY-MM-DD"},
        written({"--plot", &plots_, "Also draw the history to this .svg, .png or .jpg file", "FILE"})};
  }

  Status run() override {
    // A bad name is refused before last night's files are replaced.
    for (const std::string& path : plots_) plots::image_format_of(path);
    const NightlyResult result = run_nightly(job_);
    plots_.insert(plots_.begin(), "performance_history.jpg");
    const auto render = late_entry<decltype(plots::render)>("plots");
    for (const std::string& path : plots_)
      write_file(path, render(plots::nightly_figure(result.past), plots::image_format_of(path)));

    print(result.text);
    for (const std::string& line : result.notes) note(line);
    return result.passed ? Status::kPassed : Status::kFailed;
  }

 private:
  NightlyJob job_;
  std::vector<std::string> plots_;
};

const Registration kNightly(
    {"nightly", "Compare a CVITEK board log with the best times so far",
     "tilecheck nightly best_cv183x.csv performance.log improve.csv cv183x --history-root daily",
     make_command<Nightly>});

}  // namespace
}  // namespace tilecheck::cli
