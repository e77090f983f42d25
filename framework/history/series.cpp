#include "history/series.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/text.h"
#include "history/assess.h"

namespace tilecheck::history {
namespace {

bool matches(const std::string& glob, const std::string& text) {
  return glob.empty() || glob == text || glob_matches(glob, text);
}

// By device and tags.
bool selects_place(const Selection& selection, const Subject& subject) {
  return matches(selection.device, subject.device) && std::ranges::all_of(selection.tags, [&](const auto& tag) {
           return subject.tags.contains(tag.first) && matches(tag.second, subject.tags.at(tag.first));
         });
}

// Which runs hold a selected device and tags. One with no results at all may have been meant for any.
std::vector<bool> runs_in_place(const StoredHistory& history, const Selection& selection) {
  std::vector<bool> selected(history.runs.size(), false), used(history.runs.size(), false);
  for (const Series& series : history.series) {
    const bool in_place = selects_place(selection, series.subject);
    for (const Point& point : series.points) {
      used[point.run] = true;
      if (in_place) selected[point.run] = true;
    }
  }
  for (std::size_t run = 0; run < used.size(); ++run)
    if (!used[run]) selected[run] = true;
  return selected;
}

using RunIndexes = std::vector<std::size_t>;

bool is_named_as_main(const std::string& branch) {
  const std::string name = branch.substr(branch.rfind('/') + 1);
  const bool is_plain = name == branch || branch.starts_with("origin/") || branch == "refs/heads/" + name;
  return is_plain && (name == "main" || name == "master" || name == "trunk");
}

// The branch with most of these runs, among those that are named as main branches are, if any is.
std::optional<std::string> main_branch_among(const StoredHistory& history, const RunIndexes& runs) {
  std::map<std::string, int> counts;
  for (const std::size_t run : runs) ++counts[history.runs[run].branch];
  if (counts.empty()) return std::nullopt;
  const auto claim = [](const auto& entry) { return std::pair(is_named_as_main(entry.first), entry.second); };
  return std::ranges::max_element(counts, {}, claim)->first;
}

// The runs of other branches against which a branch's own are judged, given the first of those.
RunIndexes runs_branched_from(const StoredHistory& history, const RunIndexes& others, std::size_t fork) {
  const std::string& branch = history.runs[fork].branch;
  const auto is_trunk = [](const std::string& name) { return name.empty() || is_named_as_main(name); };
  RunIndexes base = others;
  std::erase_if(base, [&](std::size_t run) {
    return run > fork || (is_named_as_main(branch) && !is_trunk(history.runs[run].branch));
  });
  // A branch may have been measured before the main one ever was.
  const auto is_on_main = [&](std::size_t run) { return is_named_as_main(history.runs[run].branch); };
  if (!is_trunk(branch) && std::ranges::none_of(base, is_on_main) && std::ranges::any_of(others, is_on_main))
    base = others;
  const std::optional<std::string> main_branch = main_branch_among(history, base);
  std::erase_if(base, [&](std::size_t run) { return history.runs[run].branch != main_branch; });
  return base;
}

// With no branch, that of the newest run.
RunIndexes line_of_development(const StoredHistory& history, const Selection& selection,
                               const std::optional<std::string>& branch, const std::vector<bool>& in_place) {
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < in_place.size(); ++i) {
    const StoredRun& run = history.runs[i];
    if (in_place[i] && (!branch || run.branch == *branch) &&
        (selection.commit.empty() || is_commit(run, selection.commit)))
      last = i;
  }
  if (!last)
    throw InputError(
        {.what = str_cat("no run is stored", selection.commit.empty() ? "" : " for commit " + quote(selection.commit),
                         selection.branch.empty() ? "" : " on branch " + quote(selection.branch)),
         .fix = "store one with `history add`; `history export` lists what there is"});
  RunIndexes own, others;
  for (std::size_t i = 0; i < in_place.size(); ++i) {
    if (!in_place[i]) continue;
    if (history.runs[i].branch != history.runs[*last].branch)
      others.push_back(i);
    else if (i <= *last)
      own.push_back(i);
  }
  RunIndexes line = runs_branched_from(history, others, own.front());
  line.insert(line.end(), own.begin(), own.end());
  return line;
}

[[noreturn]] void refuse(const StoredHistory& history, const Selection& selection) {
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

StoredHistory keep_line(StoredHistory history, const Selection& selection, const std::optional<std::string>& branch) {
  require_match(history, selection);
  std::vector<bool> kept = runs_in_place(history, selection);
  // A commit that ran only elsewhere still counts, so that a dead board's results are seen to be missing.
  for (std::size_t run = 0; run < kept.size() && !selection.commit.empty(); ++run)
    if (is_commit(history.runs[run], selection.commit)) kept[run] = true;
  const RunIndexes line = line_of_development(history, selection, branch, kept);
  const bool is_reordered = !std::ranges::is_sorted(line);

  StoredHistory result;
  std::vector<std::uint32_t> renumbered(kept.size());
  kept.assign(kept.size(), false);
  for (const std::size_t run : line) {
    kept[run] = true;
    renumbered[run] = static_cast<std::uint32_t>(result.runs.size());
    result.runs.push_back(std::move(history.runs[run]));
  }
  for (Series& series : history.series) {
    std::erase_if(series.points, [&](const Point& point) { return !kept[point.run]; });
    if (series.points.empty() || !selects_place(selection, series.subject)) continue;
    std::map<std::uint32_t, std::string> failures;
    for (auto& [run, reason] : series.failures)
      if (kept[run]) failures[renumbered[run]] = std::move(reason);
    series.failures = std::move(failures);
    for (Point& point : series.points) point.run = renumbered[point.run];
    if (is_reordered) std::ranges::sort(series.points, {}, &Point::run);
    result.series.push_back(std::move(series));
  }
  return result;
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

bool selects(const Selection& selection, const Series& series) {
  return selects_place(selection, series.subject) && matches(selection.model, series.subject.model) &&
         (series.is_failures() || matches(selection.metric, series.metric));
}

void require_match(const StoredHistory& history, const Selection& selection) {
  const auto is_match = [&](const Series& series) {
    return selects(selection, series) && (selection.metric.empty() || !series.is_failures());
  };
  if (std::ranges::none_of(history.series, is_match)) refuse(history, selection);
}

bool is_commit(const StoredRun& run, std::string_view commit_or_start) {
  constexpr std::size_t kShortestHash = 7;  // So that "v1" does not select "v10".
  return run.commit == commit_or_start ||
         (commit_or_start.size() >= kShortestHash && run.commit.starts_with(commit_or_start));
}

std::vector<std::string> branches_of(const StoredHistory& history) {
  RunIndexes all(history.runs.size());
  std::iota(all.begin(), all.end(), 0);
  std::set<std::string> names;
  for (const StoredRun& run : history.runs) names.insert(run.branch);
  std::vector<std::string> branches(names.begin(), names.end());
  const std::optional<std::string> main_branch = main_branch_among(history, all);
  std::ranges::stable_partition(branches, [&](const std::string& branch) { return branch == main_branch; });
  return branches;
}

StoredHistory narrow(StoredHistory history, const Selection& selection) {
  return keep_line(std::move(history), selection,
                   selection.branch.empty() ? std::nullopt : std::optional(selection.branch));
}

StoredHistory narrow_to_branch(StoredHistory history, const std::string& branch) {
  return keep_line(std::move(history), {.branch = branch}, branch);
}

std::vector<double> values_of(const std::vector<Point>& points) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Point& point : points) values.push_back(point.value);
  return values;
}

}  // namespace tilecheck::history
