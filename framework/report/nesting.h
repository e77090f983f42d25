// Ops nest: a Loop holds its body, and an Attention the ops that it is composed of. A parent's figures include those of
// its children, so a plain sum over a report's ops would count some work twice.
#pragma once

#include <tilecheck/report_data.h>

#include <functional>

namespace tilecheck {

inline constexpr int kMaxOpNesting = 256;

using OpFigure = std::function<std::optional<double>(const OpRecord&)>;
using OpSelection = std::vector<const OpRecord*>;

struct OpShare {
  const OpRecord* op;
  double value;  // Without what its children account for.
};

struct OpTotal {
  double value = 0;
  std::vector<OpShare> shares{};      // They add up to the value. In the order of the ops.
  const OpRecord* lacking = nullptr;  // The first op whose figure was needed, and is missing.
};

class OpTree {
 public:
  // The ops must be those of a valid report, and outlive this. Selections point into them.
  explicit OpTree(const std::vector<OpRecord>& ops);

  const OpRecord* parent_of(const OpRecord& op) const;  // Null at the top.
  OpSelection all() const;
  // The ops, and all that are nested in them.
  OpSelection with_nested(const OpSelection& selected) const;
  // Those that are not nested in another of them.
  OpSelection outermost(const OpSelection& selected) const;
  // Counts each piece of work once, and of an op's branches only the dearest. A parent without the figure has the
  // total of its children.
  OpTotal total(const OpSelection& selected, const OpFigure& figure) const;
  // The op's figure, less the total of its children.
  std::optional<double> own_figure(const OpRecord& op, const OpFigure& figure) const;

 private:
  struct Summing;
  static constexpr std::size_t kNone = SIZE_MAX;

  std::size_t index_of(const OpRecord& op) const { return &op - ops_.data(); }
  std::vector<bool> flags_with_nested(const OpSelection& selected) const;

  const std::vector<OpRecord>& ops_;
  std::vector<std::size_t> parents_;
  std::vector<std::vector<std::size_t>> children_;  // The last entry lists the ops at the top.
};

}  // namespace tilecheck
