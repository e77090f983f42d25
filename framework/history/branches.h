// Which runs make one line of development, and which of those are its newest night.
#pragma once

#include "history/series.h"

namespace tilecheck::history {

using StoredRuns = std::vector<StoredRun>;  // Oldest first.

// Without commits, runs that are less than this apart belong to one night.
inline constexpr std::int64_t kNightMicroseconds = std::int64_t{12} * 3600 * 1'000'000;

bool is_commit(const StoredRun& run, std::string_view commit_or_start);

// Each branch that has a run, the main one first. A run that named none is on the branch "".
std::vector<std::string> branches_of(const StoredRuns& runs);

// A branch's runs up to `commit`, if that is given, after those of the main branch that came before them. With no
// branch, it is that of the newest run. Throws InputError if there is no such run.
StoredRuns line_of_development(StoredRuns runs, const std::optional<std::string>& branch, const std::string& commit);

// The commit that a line is judged at. It is empty if the newest runs have none.
std::string newest_commit(const StoredRuns& line, const Selection& selection);
// No run before this one is part of the newest night.
std::size_t start_of_tonight(const StoredRuns& line, const Selection& selection);

}  // namespace tilecheck::history
