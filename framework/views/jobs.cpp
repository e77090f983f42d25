#include "views/jobs.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/files.h"
#include "core/text.h"
#include "import/trace/ranks.h"
#include "report/timeline/event_times.h"
#include "report/timeline/kernel_names.h"

namespace tilecheck::views {
namespace {

// The number after the last "rank" or "worker", as in "run/rank_3/trace.json".
std::optional<std::int64_t> rank_in_name(const std::string& name) {
  const std::string text = to_lower(name);
  std::optional<std::int64_t> rank;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::string_view rest = std::string_view(text).substr(at);
    if (!rest.starts_with("rank") && !rest.starts_with("worker")) continue;
    rest.remove_prefix(rest.starts_with("rank") ? 4 : 6);
    if (rest.starts_with('-') || rest.starts_with('_') || rest.starts_with('=')) rest.remove_prefix(1);
    if (const auto number = parse_integer(rest.substr(0, rest.find_first_not_of("0123456789")))) rank = number;
  }
  return rank;
}

// "rank0/trace.json.gz" and "rank12/trace.json" have the same.
std::string pattern_of(const std::string& path) {
  std::string pattern = name_of_path(path);
  if (pattern.ends_with(".gz")) pattern.resize(pattern.size() - 3);
  std::erase_if(pattern, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return pattern;
}

std::size_t depth_of(const std::string& name) { return std::ranges::count(name, '/'); }

// How many folders the two paths start with in common.
std::size_t common_depth(const std::string& a, const std::string& b) {
  return std::count(a.begin(), std::ranges::mismatch(a, b).in1, '/');
}

// A trace, with what it takes to place it.
struct Candidate : JobRank {
  explicit Candidate(const Profile& of)
      : JobRank{&of, of.recording().rank ? of.recording().rank : rank_in_name(of.name)},
        pattern(pattern_of(of.name)),
        length(recorded_time(of.recording())) {
    const std::vector<bool> collectives = communication_kernels(of.recording());
    communicates = std::ranges::count(collectives, true) > 0;
    for (const Step& step : of.recording().steps) steps.insert(step.number);
  }

  std::string pattern;
  Nanoseconds length = 0;
  bool communicates = false;
  std::set<std::int64_t> steps;
};

bool share_a_step(const Candidate& a, const Candidate& b) {
  return std::ranges::any_of(a.steps, [&](std::int64_t step) { return b.steps.contains(step); });
}

// A copy of a trace starts at the very same moment, and two processes never do.
bool ran_together(const Candidate& a, const Candidate& b) {
  const Nanoseconds later_by = b.profile->recording().origin - a.profile->recording().origin;
  return later_by != 0 && later_by < a.length && -later_by < b.length;
}

bool could_be_peers(const Candidate& a, const Candidate& b) {
  const Recording &first = a.profile->recording(), &second = b.profile->recording();
  if (first.format != second.format || a.rank.has_value() != b.rank.has_value()) return false;
  if (first.world_size && second.world_size && first.world_size != second.world_size) return false;
  if (!a.steps.empty() && !b.steps.empty() && !share_a_step(a, b)) return false;
  if (a.profile->path == b.profile->path) return true;
  if (!a.rank) return a.communicates && b.communicates && ran_together(a, b);
  return a.pattern == b.pattern || ran_together(a, b) || (share_a_step(a, b) && first.world_size == second.world_size);
}

struct RankGroup {
  std::vector<const Candidate*> members;
  std::set<std::int64_t> ranks{};

  const Candidate& first() const { return *members.front(); }
  bool can_take(const RankGroup& other) const {
    const auto is_taken = [&](std::int64_t rank) { return ranks.contains(rank); };
    return std::ranges::none_of(other.ranks, is_taken) && could_be_peers(first(), other.first());
  }
};

void merge_groups(std::vector<RankGroup>& groups,
                  const std::function<bool(const Candidate&, const Candidate&)>& are_near) {
  std::vector<RankGroup> merged;
  for (RankGroup& group : groups) {
    const auto host = std::ranges::find_if(
        merged, [&](const RankGroup& each) { return are_near(each.first(), group.first()) && each.can_take(group); });
    if (host == merged.end()) {
      merged.push_back(std::move(group));
      continue;
    }
    host->members.insert(host->members.end(), group.members.begin(), group.members.end());
    host->ranks.merge(group.ranks);
  }
  groups = std::move(merged);
}

// Traces that are named alike join first, and near ones before far ones, so two runs of one job stay apart.
std::vector<RankGroup> group_candidates(const std::vector<Candidate>& candidates) {
  std::vector<RankGroup> groups;
  std::size_t deepest = 0;
  for (const Candidate& candidate : candidates) {
    groups.push_back({{&candidate}});
    if (candidate.rank) groups.back().ranks.insert(*candidate.rank);
    deepest = std::max(deepest, depth_of(candidate.profile->name));
  }
  for (const bool must_be_alike : {true, false}) {
    for (std::size_t shallower = 0; shallower <= deepest; ++shallower) {
      merge_groups(groups, [&](const Candidate& a, const Candidate& b) {
        return common_depth(a.profile->name, b.profile->name) >= deepest - shallower &&
               (!must_be_alike || a.pattern == b.pattern);
      });
    }
  }
  return groups;
}

// The job that has a file named like this one, or else in its folder; of several, the one whose file is nearest.
Job* job_beside(std::vector<Job>& jobs, const std::string& path) {
  const std::string name = name_of_path(path), pattern = pattern_of(path);
  Job* nearest = nullptr;
  std::pair<bool, std::ptrdiff_t> best{false, -1};
  for (Job& job : jobs) {
    for (const JobRank& rank : job.ranks) {
      const bool is_alike = pattern_of(rank.profile->path) == pattern;
      if (!is_alike && parent_folder(rank.profile->path) != parent_folder(path)) continue;
      const std::pair closeness{is_alike, std::ranges::mismatch(name, rank.profile->name).in1 - name.begin()};
      if (closeness <= best) continue;
      best = closeness;
      nearest = &job;
    }
  }
  return nearest;
}

void add_lost_ranks(const Contents& contents, std::vector<Job>& jobs) {
  for (const UnreadFile& file : contents.unread)
    if (Job* job = job_beside(jobs, file.path)) job->lost.push_back({file.path, file.problem.what});
  for (const std::string& path : contents.unclaimed) {
    Job* job = job_beside(jobs, path);
    if (job == nullptr) continue;
    std::vector<std::string> files;
    for (const JobRank& rank : job->ranks) files.push_back(rank.profile->path);
    if (const std::string why = trace::why_lost(path, files); !why.empty()) job->lost.push_back({path, why});
  }
  // A report of a whole folder remembers those that were lost when it was made.
  for (Job& job : jobs)
    for (const JobRank& rank : job.ranks)
      for (const ImportNote& note : rank.profile->recording().notes)
        if (note.id == kLostRankNote) job.lost.push_back({note.first_place, "could not be read"});
}

}  // namespace

std::int64_t Job::expected() const {
  std::int64_t count = std::ssize(ranks) + std::ssize(lost);
  std::int64_t stated = 0;
  for (const JobRank& each : ranks) {
    stated = std::max(stated, each.profile->recording().world_size.value_or(0));
    if (each.rank && *each.rank < INT64_MAX) count = std::max(count, *each.rank + 1);
  }
  return stated > 0 ? std::max(stated, std::ssize(ranks)) : count;
}

std::vector<std::pair<std::int64_t, std::int64_t>> Job::missing() const {
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  if (!ranks.front().rank) return runs;
  std::int64_t last_seen = -1;
  for (const JobRank& each : ranks) {
    const std::int64_t rank = std::max<std::int64_t>(each.rank.value_or(0), 0);
    if (rank - 1 > last_seen) runs.emplace_back(last_seen + 1, rank - 1);
    last_seen = rank;
  }
  if (expected() - 1 > last_seen) runs.emplace_back(last_seen + 1, expected() - 1);
  return runs;
}

std::vector<Job> find_jobs(const Contents& contents) {
  std::vector<Candidate> candidates;
  for (const Profile& profile : contents.profiles)
    if (profile.report.data().timeline) candidates.emplace_back(profile);
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) { return each.profile->name; });

  std::vector<Job> jobs;
  for (const RankGroup& group : group_candidates(candidates)) {
    if (group.members.size() == 1 && !group.first().rank) continue;
    Job& job = jobs.emplace_back();
    for (const Candidate* member : group.members) job.ranks.push_back({member->profile, member->rank});
    std::ranges::stable_sort(job.ranks, {}, &JobRank::rank);
  }
  add_lost_ranks(contents, jobs);
  // A word in a path is too little to make a job of one trace.
  std::erase_if(jobs, [](const Job& job) {
    return job.ranks.size() + job.lost.size() == 1 && !job.ranks.front().profile->recording().rank;
  });
  return jobs;
}

}  // namespace tilecheck::views
