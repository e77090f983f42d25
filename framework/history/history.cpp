// The public calls that add to a history, judge it and answer the gate.
#include <tilecheck/history.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "history/branches.h"
#include "history/gate.h"
#include "history/intake.h"
#include "report/metrics.h"

namespace tilecheck {
namespace history {
namespace {

HistoryAdded store_intake(const std::string& path, const Intake& intake) {
  HistoryAdded added{.new_runs = Store(path, IfAbsent::kCreate).add(intake.runs(), intake.histories()),
                     .notes = intake.notes()};
  if (intake.histories().empty()) added.known_runs = std::ssize(intake.runs()) - added.new_runs;
  for (const Run& run : intake.runs())
    for (const Result& result : run.results)
      if (!result.value) added.notes.push_back(str_cat(to_string(result.subject), " failed: ", result.failure));
  return added;
}

GateOptions parse_gate_options(const HistoryGateOptions& options) {
  if (!std::isfinite(options.creep) || options.creep < 0)
    throw InputError({.where = "creep", .what = "must be a fraction from 0, such as 0.05"});
  GateOptions parsed{.selection = options.selection, .creep = options.creep};
  for (const std::string& text : options.tolerances) parsed.tolerances.push_back(MetricTolerance::parse(text));
  return parsed;
}

void require_something_to_judge(const std::vector<Judgement>& judgements) {
  if (judgements.empty())
    throw InputError({.what = "every selected series was retired or dropped, so there is nothing to judge"});
  const auto can_fail = [](const Judgement& each) { return each.fails() || each.metric.better != Better::kNeither; };
  if (std::ranges::none_of(judgements, can_fail))
    throw InputError({.what = "no selected series has a better direction, so none could regress",
                      .fix = "add their results with --lower-is-better or --higher-is-better"});
}

std::string describe_acceptance(const Judgement& judgement) {
  const std::string start = str_cat(to_string(judgement.series->subject), ": ", judgement.metric.name);
  if (judgement.standing == Standing::kCrashed) return start + "its failure is set aside";
  if (!judgement.assessment.regression) return start + " is no longer expected";
  const std::string& figures = judgement.series->traits.figures;
  return str_cat(start, " now stands at ", format_value(judgement.assessment.regression->after, judgement.metric),
                 figures.empty() ? "" : " (" + figures + ")");
}

// "The newest" is each subject's own, as parallel jobs store a night as many runs.
std::vector<PointMark> newest_results(const StoredHistory& stored, const Selection& selection) {
  std::map<Subject, std::uint32_t> newest_runs;
  for (const Series& series : stored.series)
    newest_runs[series.subject] = std::max(newest_runs[series.subject], series.points.back().run);
  std::vector<PointMark> marks;
  for (const Series& series : stored.series) {
    const std::uint32_t run = series.points.back().run;
    if (selects(selection, series) && run == newest_runs.at(series.subject))
      marks.push_back({series.id, stored.runs[run].id, kDropped});
  }
  return marks;
}

std::vector<PointMark> results_of_runs(const StoredHistory& stored, const Selection& selection,
                                       const std::vector<std::int64_t>& runs) {
  std::vector<PointMark> marks;
  for (const Series& series : stored.series) {
    if (!selects(selection, series)) continue;
    for (const Point& point : series.points)
      if (const std::int64_t run = stored.runs[point.run].id; std::ranges::count(runs, run) > 0)
        marks.push_back({series.id, run, kDropped});
  }
  return marks;
}

bool names_series(const Selection& selection) {
  return !selection.model.empty() || !selection.metric.empty() || !selection.device.empty() || !selection.tags.empty();
}

// Which of a subject's runs is its newest depends on all its metrics.
Question drop_question(const Selection& selection, bool names_run_number) {
  return {.selection = selection,
          .runs = names_run_number ? Question::Runs::kAll : Question::Runs::kLine,
          .wants = [](const Selection& asked, const Series& series) {
            return names_series(asked) && selects({.model = asked.model}, series);
          }};
}

std::vector<std::int64_t> runs_to_drop(const StoredHistory& stored, const Selection& selection,
                                       std::optional<std::int64_t> number) {
  if (!number && selection.commit.empty()) return {stored.runs.back().id};
  std::vector<std::int64_t> runs;
  for (const StoredRun& run : stored.runs)
    if (number ? run.id == *number : is_commit(run, selection.commit)) runs.push_back(run.id);
  if (number && runs.empty())
    throw InputError({.what = str_cat("there is no run ", *number), .fix = "`history export` lists them"});
  return runs;
}

}  // namespace
}  // namespace history

HistoryAdded History::add(const Report& report, const HistoryAddOptions& options) {
  history::Intake intake(options, history::Intake::Purpose::kStore);
  intake.take_report(report);
  return history::store_intake(path_, intake);
}

HistoryAdded History::add_files(const std::vector<std::string>& paths, const HistoryAddOptions& options) {
  if (paths.empty()) throw InputError({.where = path_, .what = "no file was given to add"});
  history::Intake intake(options, history::Intake::Purpose::kStore);
  intake.take_files(paths);
  return history::store_intake(path_, intake);
}

HistoryPreview History::preview(const std::vector<std::string>& paths, const HistoryAddOptions& options) {
  history::Intake intake(options, history::Intake::Purpose::kPreview);
  intake.take_files(paths);
  HistoryPreview preview{.notes = intake.notes()};
  for (const history::Run& run : intake.runs()) preview.text += history::list_run(run);
  for (const std::string& path : intake.histories()) preview.text += without_password(path) + ": a history to merge\n";
  return preview;
}

HistoryVerdict History::gate(const HistoryGateOptions& options) const {
  const history::GateOptions parsed = history::parse_gate_options(options);
  const history::Store store(path_);
  const history::StoredHistory stored = history::answer(store, history::gate_question(options.selection));
  const std::vector<history::Judgement> judgements =
      history::count_failures_once(history::judge_history(stored, parsed));
  history::require_something_to_judge(judgements);

  HistoryVerdict verdict{.passed = std::ranges::none_of(judgements, &history::Judgement::fails),
                         .suites = history::explain_judgements(judgements, stored, store)};
  const auto young = std::ranges::count(judgements, history::Standing::kNew, &history::Judgement::standing);
  verdict.summary = str_cat(tally_line(verdict.suites), " at ", history::run_name(stored.runs.back()),
                            young > 0 ? str_cat(" (", young, " with few runs to go by)") : "");
  return verdict;
}

std::vector<std::string> History::accept(const HistoryGateOptions& options) {
  const history::GateOptions parsed = history::parse_gate_options(options);
  history::Store store(path_);
  const history::StoredHistory stored = history::answer(store, history::gate_question(options.selection));
  std::vector<history::PointMark> marks;
  std::vector<std::string> lines;
  for (const history::Judgement& judgement : history::judge_history(stored, parsed)) {
    if (!judgement.fails()) continue;
    marks.push_back(history::acceptance_of(judgement, stored, parsed));
    lines.push_back(history::describe_acceptance(judgement));
  }
  store.mark(marks);
  return lines;
}

HistoryDropped History::drop(const HistorySelection& selection, std::optional<std::int64_t> run) {
  history::Store store(path_);
  const history::StoredHistory stored = history::answer(store, history::drop_question(selection, run.has_value()));
  const std::vector<std::int64_t> runs = history::runs_to_drop(stored, selection, run);
  if (!history::names_series(selection)) {
    store.drop_runs(runs);
    return {.runs = std::ssize(runs)};
  }
  const bool names_runs = run || !selection.commit.empty();
  const std::vector<history::PointMark> marks =
      names_runs ? history::results_of_runs(stored, selection, runs) : history::newest_results(stored, selection);
  store.mark(marks);
  return {.results = std::ssize(marks)};
}

}  // namespace tilecheck
