// The public calls that go back to the reports of past nights.
#include <tilecheck/history.h>

#include <algorithm>

#include "core/text.h"
#include "history/branches.h"
#include "history/gate.h"

namespace tilecheck {
namespace history {
namespace {

using RunsBySubject = std::map<Subject, StoredRun>;

bool is_of_night(const StoredRun& run, const std::string& night) {
  return is_commit(run, night) || night == str_cat("run", run.id) || night == to_string(run.time) ||
         to_iso(run.time).starts_with(night + "T");
}

// For each selected subject, its last run of that night that came from a report. A day means one line's runs.
RunsBySubject reports_of_night(const Store& store, const std::string& night, const Selection& selection) {
  const bool follows_line = !selection.branch.empty() || !selection.commit.empty() ||
                            (night.find('-') != std::string::npos && parse_moment(night));
  const StoredHistory stored =
      answer(store, {.selection = selection,
                     .runs = follows_line ? Question::Runs::kLine : Question::Runs::kAll,
                     .wants = selects,
                     .wants_run = [&](const StoredRun& run) { return is_of_night(run, night); }});
  RunsBySubject runs;
  for (const Series& series : stored.series)
    for (const Point& point : series.kept_points()) {
      const StoredRun& run = stored.runs[point.run];
      if (run.snapshot == 0) continue;
      StoredRun& last = runs.try_emplace(series.subject, run).first->second;
      if (std::tie(last.time, last.id) < std::tie(run.time, run.id)) last = run;
    }
  if (runs.empty())
    throw InputError({.what = "no report was stored for " + quote(night),
                      .fix = "name a commit, a day such as 2026-03-01, or a run such as run12 from `history export`"});
  return runs;
}

std::string subjects_in(const RunsBySubject& runs) {
  std::vector<std::string> names;
  for (const auto& [subject, run] : runs) names.push_back(to_string(subject));
  return join(names, "; ");
}

Report kept_report(const Store& store, const StoredRun& run) {
  if (run.report == 0)
    throw InputError({.what = str_cat("the whole report of ", run_name(run), " was not kept"),
                      .fix = "add it again with --keep-reports"});
  return store.report(run);
}

// Without both reports there are still their totals, and each op's share of the leading ones.
std::string diff_text(const Store& store, const StoredRun& before, const StoredRun& after, const DiffOptions& options) {
  if (options.metrics.empty() && (before.report == 0 || after.report == 0))
    return format_diff(diff_of_runs(store, before, after), options.format, options.most_ops, false);
  return diff_reports(kept_report(store, before), kept_report(store, after), options);
}

}  // namespace
}  // namespace history

Report History::report(const std::string& night, const HistorySelection& selection) const {
  const history::Store store(path_);
  const history::RunsBySubject runs = history::reports_of_night(store, night, selection);
  if (runs.size() > 1)
    throw InputError({.what = str_cat(quote(night), " has several reports: ", history::subjects_in(runs)),
                      .fix = "choose with --model, --device and --tag, or name a run such as run12"});
  return history::kept_report(store, runs.begin()->second);
}

std::string History::diff(const std::string& before, const std::string& after, const HistorySelection& selection,
                          const DiffOptions& options) const {
  const history::Store store(path_);
  history::RunsBySubject old_runs = history::reports_of_night(store, before, selection);
  const history::RunsBySubject new_runs = history::reports_of_night(store, after, selection);
  if (old_runs.size() == 1 && new_runs.size() == 1)
    return history::diff_text(store, old_runs.begin()->second, new_runs.begin()->second, options);
  if (options.format == DiffFormat::kJson)
    throw InputError({.what = "JSON holds the diff of one report, and those nights have several",
                      .fix = "choose with --model, --device and --tag"});

  const auto heading = [&](const history::Subject& subject) {
    const std::string name = to_string(subject);
    return options.format == DiffFormat::kMarkdown ? "## " + escape_markdown(name) + "\n\n" : name + "\n";
  };
  std::vector<std::string> sections;
  for (const auto& [subject, run] : new_runs) {
    const auto old = old_runs.extract(subject);
    sections.push_back(heading(subject) +
                       (old ? history::diff_text(store, old.mapped(), run, options) : "Only the new night has it.\n"));
  }
  for (const auto& [subject, run] : old_runs) sections.push_back(heading(subject) + "Only the old night has it.\n");
  return join(sections, "\n");
}

}  // namespace tilecheck
