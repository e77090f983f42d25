#include "history/series.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "history/assess.h"

namespace tilecheck::history {
namespace {

bool matches(const std::string& glob, const std::string& text) {
  return glob.empty() || glob == text || glob_matches(glob, text);
}

// Which runs hold a selected device and tags. One with no results at all may have been meant for any.
std::vector<bool> runs_in_place(const History& history, const Selection& selection) {
  std::vector<bool> selected(history.runs.size(), false), used(history.runs.size(), false);
  for (const Series& series : history.series) {
    const bool in_place = selection.has_place(series.subject);
    for (const Point& point : series.points) {
      used[point.run] = true;
      if (in_place) selected[point.run] = true;
    }
  }
  for (std::size_t run = 0; run < used.size(); ++run)
    if (!used[run]) selected[run] = true;
  return selected;
}

void keep_one_branch(const History& history, const Selection& selection, std::vector<bool>& kept) {
  std::map<std::string, int> counts;
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const StoredRun& run = history.runs[i];
    if (!kept[i]) continue;
    ++counts[run.branch];
    if ((selection.branch.empty() || run.branch == selection.branch) &&
        (selection.commit.empty() || is_commit(run, selection.commit)))
      last = i;
  }
  if (!last)
    throw InputError(
        {.what = str_cat("no run is stored", selection.commit.empty() ? "" : " for commit " + quote(selection.commit),
                         selection.branch.empty() ? "" : " on branch " + quote(selection.branch)),
         .fix = "store one with `history add`; `history export` lists what there is"});
  const std::string& branch = history.runs[*last].branch;
  const std::string& main_branch =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  bool forked = false;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const std::string& own = history.runs[i].branch;
    forked |= kept[i] && own == branch;
    kept[i] = kept[i] && i <= *last && (own == branch || (own == main_branch && !forked));
  }
}

[[noreturn]] void refuse(const History& history, const Selection& selection) {
  if (history.series.empty())
    throw InputError({.what = "the history is empty", .fix = "store runs with `history add`"});
  const auto lacks = [&](const char* what, const std::string& glob, const auto& name_of) {
    std::set<std::string> names;
    for (const Series& series : history.series) names.insert(name_of(series));
    if (std::ranges::any_of(names, [&](const std::string& name) { return matches(glob, name); })) return;
    names.erase("");
    throw InputError({.what = str_cat("no series has the ", what, " ", quote(glob)),
                      .fix = suggest(glob, {names.begin(), names.end()})});
  };
  lacks("model", selection.model, [](const Series& series) { return series.subject.model; });
  lacks("metric", selection.metric, [](const Series& series) { return series.metric; });
  lacks("device", selection.device, [](const Series& series) { return series.subject.device; });
  throw InputError({.what = "no series matches the selection", .fix = "`history export` lists what there is"});
}

}  // namespace

std::vector<Point> Series::kept_points() const {
  std::vector<Point> kept = points;
  std::erase_if(kept, [](const Point& point) { return (point.marks & kDropped) != 0; });
  return kept;
}

MetricInfo Series::info() const {
  MetricInfo result = describe_metric(metric, traits);
  const bool countable =
      result.unit != Unit::kSeconds && result.unit != Unit::kOther && result.better != Better::kHigher;
  if (!traits.exact && countable) result.exact = looks_exact(values_of(kept_points()));
  return result;
}

bool Selection::has_place(const Subject& subject) const {
  return matches(device, subject.device) && std::ranges::all_of(tags, [&](const auto& tag) {
           return subject.tags.contains(tag.first) && matches(tag.second, subject.tags.at(tag.first));
         });
}

bool Selection::has(const Series& series) const {
  return has_place(series.subject) && matches(model, series.subject.model) &&
         (series.is_failures() || matches(metric, series.metric));
}

bool is_commit(const StoredRun& run, std::string_view commit_or_start) {
  constexpr std::size_t kShortestHash = 7;  // So that "v1" does not select "v10".
  return run.commit == commit_or_start ||
         (commit_or_start.size() >= kShortestHash && run.commit.starts_with(commit_or_start));
}

History narrow(History history, const Selection& selection) {
  const auto selected = [&](const Series& series) {
    return selection.has(series) && (selection.metric.empty() || !series.is_failures());
  };
  if (std::ranges::none_of(history.series, selected)) refuse(history, selection);
  std::vector<bool> kept = runs_in_place(history, selection);
  // A commit that ran only elsewhere still counts, so that a dead board's results are seen to be missing.
  for (std::size_t run = 0; run < kept.size() && !selection.commit.empty(); ++run)
    if (is_commit(history.runs[run], selection.commit)) kept[run] = true;
  keep_one_branch(history, selection, kept);

  History result;
  std::vector<std::uint32_t> renumbered(kept.size());
  for (std::size_t run = 0; run < kept.size(); ++run) {
    renumbered[run] = static_cast<std::uint32_t>(result.runs.size());
    if (kept[run]) result.runs.push_back(std::move(history.runs[run]));
  }
  for (Series& series : history.series) {
    std::erase_if(series.points, [&](const Point& point) { return !kept[point.run]; });
    if (series.points.empty() || !selection.has_place(series.subject)) continue;
    std::map<std::uint32_t, std::string> failures;
    for (auto& [run, reason] : series.failures)
      if (kept[run]) failures[renumbered[run]] = std::move(reason);
    series.failures = std::move(failures);
    for (Point& point : series.points) point.run = renumbered[point.run];
    result.series.push_back(std::move(series));
  }
  return result;
}

std::vector<double> values_of(const std::vector<Point>& points) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Point& point : points) values.push_back(point.value);
  return values;
}

}  // namespace tilecheck::history
