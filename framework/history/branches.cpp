#include "history/branches.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/text.h"

namespace tilecheck::history {
namespace {

using RunIndexes = std::vector<std::size_t>;

bool is_named_as_main(const std::string& branch) {
  const std::string name = branch.substr(branch.rfind('/') + 1);
  const bool is_plain = name == branch || branch.starts_with("origin/") || branch == "refs/heads/" + name;
  return is_plain && (name == "main" || name == "master" || name == "trunk");
}

// The branch with most of these runs, among those that are named as main branches are, if any is.
std::optional<std::string> main_branch_among(const StoredRuns& runs, const RunIndexes& among) {
  std::map<std::string, int> counts;
  for (const std::size_t run : among) ++counts[runs[run].branch];
  if (counts.empty()) return std::nullopt;
  const auto claim = [](const auto& entry) { return std::pair(is_named_as_main(entry.first), entry.second); };
  return std::ranges::max_element(counts, {}, claim)->first;
}

// The runs of other branches against which a branch's own are judged, given the first of those.
RunIndexes runs_branched_from(const StoredRuns& runs, const RunIndexes& others, std::size_t fork) {
  const std::string& branch = runs[fork].branch;
  const auto is_trunk = [](const std::string& name) { return name.empty() || is_named_as_main(name); };
  RunIndexes base = others;
  std::erase_if(
      base, [&](std::size_t run) { return run > fork || (is_named_as_main(branch) && !is_trunk(runs[run].branch)); });
  // A branch may have been measured before the main one ever was.
  const auto is_on_main = [&](std::size_t run) { return is_named_as_main(runs[run].branch); };
  if (!is_trunk(branch) && std::ranges::none_of(base, is_on_main) && std::ranges::any_of(others, is_on_main))
    base = others;
  const std::optional<std::string> main_branch = main_branch_among(runs, base);
  std::erase_if(base, [&](std::size_t run) { return runs[run].branch != main_branch; });
  return base;
}

}  // namespace

bool is_commit(const StoredRun& run, std::string_view commit_or_start) {
  constexpr std::size_t kShortestHash = 7;  // So that "v1" does not select "v10".
  return run.commit == commit_or_start ||
         (commit_or_start.size() >= kShortestHash && run.commit.starts_with(commit_or_start));
}

std::vector<std::string> branches_of(const StoredRuns& runs) {
  RunIndexes all(runs.size());
  std::iota(all.begin(), all.end(), 0);
  std::set<std::string> names;
  for (const StoredRun& run : runs) names.insert(run.branch);
  std::vector<std::string> branches(names.begin(), names.end());
  const std::optional<std::string> main_branch = main_branch_among(runs, all);
  std::ranges::stable_partition(branches, [&](const std::string& branch) { return branch == main_branch; });
  return branches;
}

StoredRuns line_of_development(StoredRuns runs, const std::optional<std::string>& branch, const std::string& commit) {
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < runs.size(); ++i)
    if ((!branch || runs[i].branch == *branch) && (commit.empty() || is_commit(runs[i], commit))) last = i;
  if (!last)
    throw InputError({.what = str_cat("no run is stored", commit.empty() ? "" : " for commit " + quote(commit),
                                      branch ? " on branch " + quote(*branch) : ""),
                      .fix = "store one with `history add`; `history export` lists what there is"});
  RunIndexes own, others;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].branch != runs[*last].branch)
      others.push_back(i);
    else if (i <= *last)
      own.push_back(i);
  }
  RunIndexes chosen = runs_branched_from(runs, others, own.front());
  chosen.insert(chosen.end(), own.begin(), own.end());
  StoredRuns line;
  for (const std::size_t run : chosen) line.push_back(std::move(runs[run]));
  return line;
}

// The commit that was first seen last: a slow job for an older commit may finish after it.
std::string newest_commit(const StoredRuns& line, const Selection& selection) {
  if (!selection.commit.empty()) return line.back().commit;
  std::set<std::string_view> seen;
  std::string_view commit;
  for (const StoredRun& run : line)
    if (seen.insert(run.commit).second || run.commit.empty()) commit = run.commit;
  return std::string(commit);
}

std::size_t start_of_tonight(const StoredRuns& line, const Selection& selection) {
  const std::string commit = newest_commit(line, selection);
  const auto is_of_tonight = [&](const StoredRun& run) {
    return commit.empty() ? line.back().time.microseconds - run.time.microseconds < kNightMicroseconds
                          : run.commit == commit;
  };
  return static_cast<std::size_t>(std::ranges::find_if(line, is_of_tonight) - line.begin());
}

}  // namespace tilecheck::history
