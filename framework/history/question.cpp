#include "history/question.h"

#include <algorithm>
#include <unordered_map>

#include "history/branches.h"

namespace tilecheck::history {
namespace {

Ids ids_of(const std::vector<Series>& all) {
  Ids ids;
  std::ranges::transform(all, std::back_inserter(ids), &Series::id);
  return ids;
}

// A run with no results at all stays, as it may have been meant for any device. So does the selected commit even if it
// ran only elsewhere, so that a dead board's results are seen to be missing.
void remove_runs_made_elsewhere(const Reader& reader, StoredHistory& history, const Selection& selection) {
  const std::set<std::int64_t> elsewhere = reader.runs_lacking(ids_of(history.series));
  std::erase_if(history.runs, [&](const StoredRun& run) {
    return elsewhere.contains(run.id) && (selection.commit.empty() || !is_commit(run, selection.commit));
  });
}

std::optional<std::string> branch_asked(const Question& question) {
  if (question.runs == Question::Runs::kUnnamedBranch) return "";
  return question.selection.branch.empty() ? std::nullopt : std::optional(question.selection.branch);
}

void read_points(const Reader& reader, const StoredRuns& runs, std::size_t first_run,
                 const std::vector<Series*>& chosen) {
  std::unordered_map<std::int64_t, std::uint32_t> run_index;
  std::unordered_map<std::int64_t, Series*> by_id;
  Ids run_ids, series_ids;
  for (std::size_t i = first_run; i < runs.size(); ++i)
    run_index[run_ids.emplace_back(runs[i].id)] = static_cast<std::uint32_t>(i);
  for (Series* series : chosen) by_id[series_ids.emplace_back(series->id)] = series;
  reader.visit_points(run_ids, series_ids, [&](const PointRow& point) {
    Series& series = *by_id.at(point.series);
    const std::uint32_t run = run_index.at(point.run);
    series.points.push_back({run, point.marks, point.value.value_or(0)});
    if (series.is_failures()) series.failures[run] = point.failure;
  });
  for (Series* series : chosen)
    if (!std::ranges::is_sorted(series->points, {}, &Point::run)) std::ranges::sort(series->points, {}, &Point::run);
}

}  // namespace

StoredHistory answer(const Store& store, const Question& question) {
  const Selection& selection = question.selection;
  const bool is_of_line = question.runs != Question::Runs::kAll;
  const Reader reader = store.read();
  StoredHistory history{reader.runs(), reader.series()};
  if (is_of_line || !history.series.empty()) require_match(history.series, selection);
  const std::size_t elsewhere =
      std::erase_if(history.series, [&](const Series& series) { return !selects_place(selection, series.subject); });
  if (is_of_line && elsewhere > 0) remove_runs_made_elsewhere(reader, history, selection);
  if (is_of_line) history.runs = line_of_development(std::move(history.runs), branch_asked(question), selection.commit);
  if (question.wants_run) std::erase_if(history.runs, std::not_fn(question.wants_run));

  std::vector<Series*> wanted, others;
  for (Series& series : history.series) (question.wants(selection, series) ? wanted : others).push_back(&series);
  read_points(reader, history.runs, 0, wanted);
  if (question.adds_tonight) read_points(reader, history.runs, start_of_tonight(history.runs, selection), others);
  std::erase_if(history.series, [](const Series& series) { return series.points.empty(); });
  return history;
}

}  // namespace tilecheck::history
