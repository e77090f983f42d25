#include "report/timeline/rank_count.h"

#include <algorithm>
#include <set>

#include "core/text.h"

namespace tilecheck {

std::string rank_identity(const Recording& recording) {
  return recording.rank ? str_cat("rank ", *recording.rank) : "worker " + quote(recording.worker);
}

RankCount count_ranks(const Timeline& timeline) {
  std::set<std::string> seen;
  std::int64_t stated = 0, highest = 0, lost = 0;
  for (const Recording& recording : timeline.recordings) {
    seen.insert(rank_identity(recording));
    stated = std::max(stated, recording.world_size.value_or(0));
    highest = std::max(highest, recording.rank.value_or(0));
    lost += std::ranges::count(recording.notes, kLostRankNote, &ImportNote::id);
  }
  if (stated > 0) return {std::ssize(seen), std::max(stated, std::ssize(seen))};
  const std::int64_t by_highest = highest < std::numeric_limits<std::int64_t>::max() ? highest + 1 : highest;
  return {std::ssize(seen), std::max(std::ssize(seen) + lost, by_highest)};
}

std::string describe_absent_ranks(const Timeline& timeline) {
  const RankCount ranks = count_ranks(timeline);
  return ranks.seen < ranks.expected ? str_cat(ranks.seen, " of ", ranks.expected, " ranks") : "";
}

}  // namespace tilecheck
