#include "history/bisect/git.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "core/files.h"
#include "core/text.h"
#include "history/bisect/program.h"

namespace tilecheck::history {
namespace {

ProgramEnd try_git(std::vector<std::string> words) {
  words.insert(words.begin(), "git");
  return run_to_end(std::move(words), Errors::kInOutput);
}

[[noreturn]] void fail_as_git(const std::string& command, const ProgramEnd& end) {
  throw InputError({.where = "git " + command, .what = std::string(trim(end.output))});
}

std::string git(const std::vector<std::string>& words) {
  const ProgramEnd end = try_git(words);
  if (end.status != 0) fail_as_git(words.front(), end);
  return std::string(trim(end.output));
}

const char* word_for(Side side) {
  if (side == Side::kUnmeasurable) return "skip";
  return side == Side::kGood ? "good" : "bad";
}

}  // namespace

std::string resolve_commit(const std::string& name) {
  git({"rev-parse", "--git-dir"});
  const ProgramEnd end = try_git({"rev-parse", "--quiet", "--verify", "--end-of-options", name + "^{commit}"});
  if (end.status != 0)
    throw InputError({.what = "this repository has no commit " + quote(name),
                      .fix = "fetch it (`git fetch --unshallow` in CI), or name others with --good and --bad"});
  return std::string(trim(end.output));
}

std::string describe_commit(const std::string& commit) {
  return git({"log", "-1", "--no-show-signature", "--format=%h %s", commit});
}

GitBisect::GitBisect(std::string good, std::string bad) : good_(std::move(good)), bad_(std::move(bad)) {
  if (file_exists(git({"rev-parse", "--git-path", "BISECT_START"})))
    throw InputError({.what = "this repository is in the middle of a bisect", .fix = "end it with `git bisect reset`"});
  if (!git({"status", "--porcelain", "--untracked-files=no"}).empty())
    throw InputError({.what = "this repository has uncommitted changes", .fix = "commit or stash them"});
  if (good_ == bad_ || try_git({"merge-base", "--is-ancestor", good_, bad_}).status != 0)
    throw InputError({.what = str_cat("the good commit (", describe_commit(good_),
                                      ") does not come before the bad one (", describe_commit(bad_), ")"),
                      .fix = "name them with --good and --bad"});
  git({"bisect", "start"});
}

GitBisect::~GitBisect() {
  try {
    try_git({"bisect", "reset"});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next bisect says what is left to do.
  }
}

void GitBisect::check_out(const std::string& commit) { git({"checkout", "--quiet", "--detach", commit}); }

std::string GitBisect::begin() {
  git({"bisect", "bad", bad_});
  return mark(good_, Side::kGood);
}

std::string GitBisect::mark(const std::string& commit, Side side) {
  if (side == Side::kUnmeasurable) skipped_.insert(commit);
  // Git also gives a status other than zero when only skipped commits are left.
  const ProgramEnd end = try_git({"bisect", word_for(side), commit});
  const std::vector<std::string> left = suspects();
  if (std::all_of(left.begin() + 1, left.end(), [&](const std::string& each) { return skipped_.contains(each); }))
    return "";
  if (end.status != 0) fail_as_git("bisect", end);
  return git({"rev-parse", "HEAD"});
}

std::vector<std::string> GitBisect::suspects() {
  const std::string lines = git({"rev-list", "--topo-order", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*"});
  const std::vector<std::string_view> commits = split(lines, '\n');
  return {commits.begin(), commits.end()};
}

}  // namespace tilecheck::history
