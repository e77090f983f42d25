// `history diff` and `history report`: going back to the reports of past nights.
#include <tilecheck/history.h>

#include <utility>
#include "cli/diff_flags.h"
#include "cli/history_flags.h"

namespace tilecheck::cli {
namespace {

constexpr const char* kNightHelp = "A commit, a day such as 2026-03-01, or a run such as run12";

class HistoryDiff : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before(diff_.after({{"OLD", &old_, kNightHelp, "", true}, {"NEW", &new_, "Another", "", true}}));
  }

  // Here --metric is a query, as in `tilecheck diff`.
  Status run() override {
    HistorySelection selection = history_.selection();
    std::vector<std::string> queries;
    if (!selection.metric.empty()) queries.push_back(std::exchange(selection.metric, ""));
    diff_.write(history_.open().diff(old_, new_, selection, diff_.options(queries)));
    return Status::kPassed;
  }

 private:
  HistoryFlags history_;
  DiffFlags diff_;
  std::string old_, new_;
};

class HistoryReport : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before(
        {{"NIGHT", &night_, kNightHelp, "", true},
         written({"-o,--output", &output_, "Save it as .cbor or .json, and print nothing", "FILE"})});
  }

  Status run() override {
    const Report report = history_.open().report(night_, history_.selection());
    if (output_.empty())
      print(report.summary());
    else
      report.save(output_);
    return Status::kPassed;
  }

 private:
  HistoryFlags history_;
  std::string night_, output_;
};

const Registration kHistoryDiff({"history diff", "Show what changed between two nights, and which ops account for it",
                                 "tilecheck history diff --db perf.db 4f2a91c 2026-03-08 --model resnet50",
                                 make_command<HistoryDiff>});
const Registration kHistoryReport({"history report", "Print or save the report that was kept for a night",
                                   "tilecheck history report --db perf.db 4f2a91c --model resnet50 -o then.cbor",
                                   make_command<HistoryReport>});

}  // namespace
}  // namespace tilecheck::cli
