// One `git bisect` in the current folder's repository. Every failure is an InputError.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace tilecheck::history {

enum class Side : std::uint8_t { kGood, kBad, kUnmeasurable };

std::string resolve_commit(const std::string& name);     // To its whole hash.
std::string describe_commit(const std::string& commit);  // Its short hash and its subject.

class GitBisect {
 public:
  // Refuses uncommitted changes, another bisect, and a bad commit that does not descend from the good one.
  GitBisect(std::string good, std::string bad);
  GitBisect(const GitBisect&) = delete;
  GitBisect& operator=(const GitBisect&) = delete;
  ~GitBisect();  // Goes back to what was checked out.

  static void check_out(const std::string& commit);
  // Each of these two checks out the next commit to measure and gives it, or gives "" if none is left.
  std::string begin();
  std::string mark(const std::string& commit, Side side);
  // The commits that may still be the first bad one, newest first.
  static std::vector<std::string> suspects();

 private:
  std::string good_, bad_;
  std::set<std::string> skipped_;
};

}  // namespace tilecheck::history
