#include <tilecheck/bisect.h>

#include "cli/history_flags.h"

namespace tilecheck::cli {
namespace {

class HistoryBisect : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before(
        {{"COMMAND", &options_.command,
          "After --. It measures the commit that is checked out, and prints the figure last", "", true},
         {"--result", &options_.result_file, "Read the figure from this file, which the command writes", "FILE"},
         {"--good", &options_.good, "A commit before the step, in place of the history's", "REV"},
         {"--bad", &options_.bad, "A commit after it", "REV"}});
  }

  Status run() override {
    options_.history = history_.database;
    options_.selection = history_.selection();
    options_.progress = [](const std::string& line) { note(line); };
    const Bisection found = bisect(options_);
    print(found.text);
    return found.commit.empty() ? Status::kFailed : Status::kPassed;
  }

 private:
  HistoryFlags history_;
  BisectOptions options_;
};

const Registration kHistoryBisect(
    {"history bisect", "Find the commit behind a step, with git bisect",
     "tilecheck history bisect --db perf.db --model bert --metric latency -- ../measure.sh\n"
     "tilecheck history bisect --good v1.4 --bad HEAD --metric cycles.total --result r.cbor "
     "-- make r.cbor",
     make_command<HistoryBisect>});

}  // namespace
}  // namespace tilecheck::cli
