// `history gate`, and `history accept`, which answers it.
#include <algorithm>

#include "cli/history_flags.h"
#include "cli/result_files.h"
#include "core/format.h"
#include "core/text.h"
#include "history/gate.h"
#include "report/metrics.h"

namespace tilecheck::cli {
namespace {

using namespace history;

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

  GateOptions options() const {
    GateOptions result{history.selection()};
    for (const std::string& text : tolerances) result.tolerances.push_back(MetricTolerance::parse(text));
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
    const GateOptions options = gate_.options();
    const Store store(gate_.history.database, Store::IfAbsent::kFail);
    const History history = narrow(store.load(), options.selection);
    const std::vector<Judgement> judgements = judge_history(history, options);
    if (judgements.empty())
      throw InputError({.what = "every selected series was retired or dropped, so there is nothing to judge"});
    const std::vector<SuiteResult> results = explain_judgements(judgements, history, store);
    for (const SuiteResult& suite : results) print(to_text(suite, !all_));
    const auto young = std::ranges::count(judgements, Standing::kNew, &Judgement::standing);
    print(str_cat(tally_line(results), " at ", run_name(history.runs.back()),
                  young > 0 ? str_cat(" (", young, " with few runs to go by)") : "", "\n"));
    if (count_of(results, Outcome::kFailed) > 0)
      note("If a change is intended: tilecheck history accept --db " + gate_.history.database + " --model NAME");
    return results_.write(results, "tilecheck history gate");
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
    const GateOptions options = gate_.options();
    Store store(gate_.history.database, Store::IfAbsent::kFail);
    const History history = run_ ? store.load() : narrow(store.load(), options.selection);
    drop_ ? drop(store, history, options.selection) : accept(store, history, options);
    return Status::kPassed;
  }

 private:
  static void accept(Store& store, const History& history, const GateOptions& options) {
    std::vector<PointMark> marks;
    std::string text;
    for (const Judgement& judgement : judge_history(history, options)) {
      if (!judgement.fails()) continue;
      marks.push_back(acceptance_of(judgement, history));
      const auto& regression = judgement.assessment.regression;
      text += str_cat(to_string(judgement.series->subject), ": ", judgement.metric.name,
                      regression                                 ? " now stands at " + format_level(judgement)
                      : judgement.standing == Standing::kMissing ? " is no longer expected"
                                                                 : "its failure is set aside",
                      "\n");
    }
    store.mark(marks);
    print(marks.empty() ? "Nothing fails, so there is nothing to accept.\n" : text);
  }

  static std::string format_level(const Judgement& judgement) {
    const std::string& figures = judgement.series->traits.figures;
    return format_value(judgement.assessment.regression->after, judgement.metric) +
           (figures.empty() ? "" : " (" + figures + ")");
  }

  void drop(Store& store, const History& history, const Selection& selection) const {
    const auto is_bad = [&](const StoredRun& run) {
      if (run_) return run.id == *run_;
      return selection.commit.empty() ? &run == &history.runs.back() : is_commit(run, selection.commit);
    };
    std::vector<std::int64_t> runs;
    for (const StoredRun& run : history.runs)
      if (is_bad(run)) runs.push_back(run.id);
    if (runs.empty())
      throw InputError(
          {.where = "--run", .what = str_cat("there is no run ", *run_), .fix = "`history export` lists them"});
    if (selection.model.empty() && selection.metric.empty() && selection.device.empty() && selection.tags.empty()) {
      store.drop_runs(runs);
      return print("Dropped " + plural(std::ssize(runs), "run") + ".\n");
    }
    std::vector<PointMark> marks;
    for (const Series& series : history.series) {
      if (!selection.has(series)) continue;
      // "The newest" is each series' own, as parallel jobs store a night as many runs.
      for (const Point& point : series.points)
        if (run_ || !selection.commit.empty() ? is_bad(history.runs[point.run]) : is_newest(history, series, point))
          marks.push_back({series.id, history.runs[point.run].id, kDropped});
    }
    store.mark(marks);
    print("Dropped " + plural(std::ssize(marks), "result") + ".\n");
  }

  static bool is_newest(const History& history, const Series& series, const Point& point) {
    return &point == &series.points.back() && std::ranges::none_of(history.series, [&](const Series& other) {
      return other.subject == series.subject && other.points.back().run > point.run;
    });
  }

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
