// `history gate`, and `history accept`, which answers it.
#include <tilecheck/history.h>

#include "cli/history_flags.h"
#include "cli/result_files.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck::cli {
namespace {

struct GateFlags {
  HistoryFlags history;
  std::vector<std::string> tolerances;
  std::string creep;

  std::vector<Flag> before(std::vector<Flag> own) {
    own.insert(
        own.begin(),
        {{"--tolerance", &tolerances, "A loss to let pass, such as 1% or 'cycles.*=max(2%, 30)'", "[GLOB=]MARGIN"},
         {"--creep", &creep, "How far a noisy metric may drift without any step (default 5%)", "PERCENT"}});
    return history.before(own);
  }

  HistoryGateOptions options() const {
    HistoryGateOptions result{history.selection(), tolerances};
    if (creep.empty()) return result;
    const auto percent = creep.ends_with('%') ? parse_number(creep.substr(0, creep.size() - 1)) : std::nullopt;
    if (!percent || *percent < 0)
      throw InputError({.where = "--creep", .what = "expected a percentage such as 5%, found " + quote(creep)});
    result.creep = *percent / 100;
    return result;
  }
};

class Gate : public Command {
 public:
  std::vector<Flag> flags() override {
    return gate_.before(results_.after({{"--all", &all_, "Also list the series that are steady"}}));
  }

  Status run() override {
    const HistoryVerdict verdict = gate_.history.open().gate(gate_.options());
    const Status status = results_.write(verdict.suites, "tilecheck history gate");
    for (const SuiteResult& suite : verdict.suites) print(to_text(suite, !all_));
    print(verdict.summary + "\n");
    const std::string& database = gate_.history.database;
    if (!verdict.passed)
      note(str_cat("If a change is intended: tilecheck history accept",
                   database == default_history() ? "" : " --db " + without_password(database), " --model NAME"));
    return status;
  }

 private:
  GateFlags gate_;
  ResultFiles results_;
  bool all_ = false;
};

class Accept : public Command {
 public:
  std::vector<Flag> flags() override {
    return gate_.before({{"--drop", &drop_, "Drop a bad run instead: the newest, or that of --commit or --run"},
                         {"--run", &run_, "With --drop, a run's number from `history export`", "N"}});
  }

  Status run() override {
    if (run_ && !drop_) throw InputError({.where = "--run", .what = "needs --drop"});
    const HistoryGateOptions options = gate_.options();
    History history = gate_.history.open();
    if (drop_) {
      const HistoryDropped dropped = history.drop(options.selection, run_);
      print("Dropped " + (dropped.runs > 0 ? plural(dropped.runs, "run") : plural(dropped.results, "result")) + ".\n");
    } else {
      const std::vector<std::string> lines = history.accept(options);
      print(lines.empty() ? "Nothing fails, so there is nothing to accept.\n" : join(lines, "\n") + "\n");
    }
    return Status::kPassed;
  }

 private:
  GateFlags gate_;
  bool drop_ = false;
  std::optional<std::int64_t> run_;
};

const Registration kGate({"history gate", "Fail if a series has regressed or its newest result is missing",
                          "tilecheck history gate --db perf.db --tolerance 'cycles.*=0.5%' --junit gate.xml",
                          make_command<Gate>});
const Registration kAccept({"history accept", "Make an intended change the new level, or drop a bad run",
                            "tilecheck history accept --db perf.db --model resnet50\n"
                            "tilecheck history accept --db perf.db --drop --commit 4f2a91c",
                            make_command<Accept>});

}  // namespace
}  // namespace tilecheck::cli
