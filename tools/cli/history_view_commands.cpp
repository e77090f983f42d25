// `history changes`, `history export` and `history plot`: looking at the past.
#include <tilecheck/history.h>

#include <algorithm>

#include "cli/history_flags.h"
#include "cli/late_library.h"
#include "core/files.h"
#include "core/text.h"
#include "plots/history_figures.h"

namespace tilecheck::cli {
namespace {

class Changes : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before(
        {{"--csv", &csv_, "Read series,index,value from this file, not from a history", "FILE"},
         {"--replay", &replay_, "List the nights on which the gate would newly have raised a change"},
         {"--format", &format_, "How to print them", "", false, {"text", "csv"}}});
  }

  Status run() override {
    if (csv_.empty() ? history_.database.empty() : history_.database != default_history())
      throw InputError({.what = "give either --db or --csv"});
    const ChangeListOptions options{.replay = replay_, .csv = format_ == "csv"};
    const std::string text = csv_.empty() ? history_.open().list_changes(history_.selection(), options)
                                          : list_changes_in_table(csv_, options);
    print_or_write("", text.empty() ? "No changes.\n" : text,
                   options.csv ? Content::kForPrograms : Content::kForPeople);
    return Status::kPassed;
  }

 private:
  HistoryFlags history_;
  std::string csv_, format_;
  bool replay_ = false;
};

class Export : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before({written({"-o,--output", &output_, "Write to this file", "FILE"})});
  }

  Status run() override {
    print_or_write(output_, history_.open().to_csv(history_.selection()), Content::kForPrograms);
    return Status::kPassed;
  }

 private:
  HistoryFlags history_;
  std::string output_;
};

class Plot : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before(
        {written({"-o,--output", &output_, "An .svg, .png or .jpg file (default history.svg)", "FILE"})});
  }

  Status run() override {
    constexpr std::size_t kMostPanels = 48;
    const plots::ImageFormat format = plots::image_format_of(output_);
    std::vector<HistorySeries> chosen = history_.open().series(history_.selection());
    if (chosen.empty()) throw InputError({.what = "the selected series have no values to draw"});
    if (chosen.size() > kMostPanels) {
      note(str_cat("Drawing ", kMostPanels, " of ", chosen.size(),
                   " series, those that changed first; choose with --model and --metric."));
      std::ranges::stable_partition(chosen, [](const HistorySeries& series) { return !series.steps.empty(); });
      chosen.resize(kMostPanels);
    }
    write_file(output_, late_entry<decltype(plots::render)>("plots")(plots::series_figure(chosen), format));
    print(str_cat("Drew ", chosen.size(), " series in ", output_, ".\n"));
    return Status::kPassed;
  }

 private:
  HistoryFlags history_;
  std::string output_ = "history.svg";
};

const Registration kChanges({"history changes", "Find past steps, with their commit ranges",
                             "tilecheck history changes --db perf.db --model 'resnet*'\n"
                             "tilecheck history changes --csv series.csv --format csv --replay",
                             make_command<Changes>});
const Registration kExport({"history export", "Print stored results as CSV, in base units",
                            "tilecheck history export --db perf.db --metric cycles.total -o cycles.csv",
                            make_command<Export>});
const Registration kPlot({"history plot", "Draw series with their changes",
                          "tilecheck history plot --db perf.db --model resnet50 -o resnet50.png", make_command<Plot>});

}  // namespace
}  // namespace tilecheck::cli
