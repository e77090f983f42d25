#include "model/findings.h"

#include <algorithm>
#include <unordered_set>

#include "core/format.h"
#include "core/text.h"
#include "graph/node.h"

namespace tilecheck {
namespace {

// Mistakes cannot crowd out what is unsupported, of which each kind is listed once.
constexpr std::size_t kMostMistakesListed = 30, kMostProblemsListed = 200;

}  // namespace

void Findings::list(const Listed& entry) {
  const bool unsupported = entry.kind == Kind::kUnsupported;
  const auto repeats = [&](const Listed& other) {
    return other.problem.what == entry.problem.what && (unsupported || other.problem.where == entry.problem.where);
  };
  if (std::ranges::any_of(listed_, repeats)) return;
  if (listed_.size() < (unsupported ? kMostProblemsListed : kMostMistakesListed)) {
    listed_.push_back(entry);
  } else {
    left_some_out_ = true;
  }
}

void Findings::add(const Problem& problem, Kind kind) {
  ++problem_count_;
  if (kind == Kind::kInvalidOp) ++invalid_op_count_;
  list({problem, kind});
}

void Findings::add(const InputError& error, const std::string& path) {
  Problem problem = error.problem();
  if (!problem.where.empty()) problem.where += path;
  if (dynamic_cast<const UnsupportedError*>(&error) != nullptr) return add(problem, Kind::kUnsupported);
  add(problem, dynamic_cast<const InvalidOpError*>(&error) != nullptr ? Kind::kInvalidOp : Kind::kMistake);
}

void Findings::add_unknown_op(const std::string& description, const std::string& name) {
  ++unknown_ops_.try_emplace(description, UnknownOps{name}).first->second.count;
}

void Findings::adopt(const Findings& other) {
  for (const Listed& entry : other.listed_) list(entry);
  left_some_out_ = left_some_out_ || other.left_some_out_;
  problem_count_ += other.problem_count_;
  invalid_op_count_ += other.invalid_op_count_;
  for (const auto& [description, ops] : other.unknown_ops_)
    unknown_ops_.try_emplace(description, UnknownOps{ops.first}).first->second.count += ops.count;
  warnings_.insert(warnings_.end(), other.warnings_.begin(), other.warnings_.end());
}

bool Findings::has_only_invalid_ops() const {
  return problem_count_ > 0 && problem_count_ == invalid_op_count_ && unknown_ops_.empty();
}

bool Findings::has_unsupported() const {
  return !unknown_ops_.empty() || std::ranges::count(listed_, Kind::kUnsupported, &Listed::kind) > 0;
}

std::vector<std::string> Findings::conclude(const std::string& origin, bool tolerate_unknown_ops) const {
  std::vector<std::string> unknown, warnings;
  for (const auto& [description, ops] : unknown_ops_)
    unknown.push_back(str_cat(description, " (", quote(ops.first),
                              ops.count > 1 ? str_cat(" and ", ops.count - 1, " more") : "", ")"));
  std::unordered_set<std::string_view> seen;
  for (const std::string& warning : warnings_)
    if (seen.insert(warning).second) warnings.push_back(warning);
  std::vector<Listed> all = listed_;
  if (!unknown.empty() && tolerate_unknown_ops)
    warnings.push_back("not supported, and so not counted: " + join(unknown, ", "));
  if (!unknown.empty() && !tolerate_unknown_ops)
    all.insert(all.begin(), {{.what = "unsupported ops: " + join(unknown, ", "),
                              .fix = "add them with --plugin, use a driver, or count the rest with --device none"},
                             Kind::kUnsupported});
  if (all.empty()) return warnings;

  Problem summary = all.front().problem;
  summary.where = summary.where.empty() ? origin : origin + ": " + summary.where;
  if (all.size() > 1) {
    summary = {.where = origin,
               .what = left_some_out_ ? "has many problems; the first are:"
                                      : "has " + plural(std::ssize(all), "problem") + ":"};
    for (const Listed& entry : all) summary.what += str_cat("\n- ", Error(entry.problem).what());
  }
  if (std::ranges::count(all, Kind::kUnsupported, &Listed::kind) > 0) throw UnsupportedError(summary);
  throw CompileError(summary);
}

}  // namespace tilecheck
