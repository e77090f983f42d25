// Tells which traces are the ranks of one job, however they are spread over folders.
#pragma once

#include "views/catalog.h"

namespace tilecheck::views {

struct JobRank {
  const Profile* profile = nullptr;
  std::optional<std::int64_t> rank;  // As recorded, or else as its path says.
};

// A file that was evidently meant as a rank, and cannot be read.
struct LostRank {
  std::string path;
  std::string why;
};

struct Job {
  std::vector<JobRank> ranks;  // In order.
  std::vector<LostRank> lost{};

  std::int64_t expected() const;  // How many ranks it had, by all that is known.
  // The numbers below that which no trace has, as runs from a first to a last. Empty if its ranks have no numbers.
  std::vector<std::pair<std::int64_t, std::int64_t>> missing() const;
};

// The jobs point into the contents. A trace that records its rank is always in one, if only by itself.
std::vector<Job> find_jobs(const Contents& contents);

}  // namespace tilecheck::views
