#include "report/nesting.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace tilecheck {

// Walks down the tree, and leaves each op's share in `total.shares`.
struct OpTree::Summing {
  const OpTree& tree;
  const OpFigure& figure;
  std::function<bool(std::size_t)> is_counted;
  OpTotal total{};

  double add_op(std::size_t index) {
    const OpRecord& op = tree.ops_[index];
    if (!is_counted(index)) return add_children(index);
    const std::optional<double> whole = figure(op);
    if (!whole) {
      const bool children_can_tell = op.uncounted.empty() && !tree.children_[index].empty();
      if (!children_can_tell && total.lacking == nullptr) total.lacking = &op;
      return add_children(index);
    }
    const OpRecord* const lacking_before = total.lacking;
    const std::size_t own = total.shares.size();
    total.shares.push_back({&op, *whole});
    const double nested = add_children(index);
    total.lacking = lacking_before;  // The parent's figure covers children that have none.
    if (nested <= *whole) {
      total.shares[own].value -= nested;
    } else {
      total.shares.resize(own + 1);  // The children overlap in time, so they are no parts of a sum.
    }
    return *whole;
  }

  double add_children(std::size_t parent) {
    double always = 0;
    std::map<std::string_view, std::vector<std::size_t>> branches;
    for (const std::size_t child : tree.children_[parent]) {
      if (const std::string& branch = tree.ops_[child].branch; branch.empty()) {
        always += add_op(child);
      } else {
        branches[branch].push_back(child);
      }
    }
    std::optional<double> dearest;
    const auto first_share = std::ssize(total.shares);
    for (const auto& [name, members] : branches) {
      const auto own_shares = std::ssize(total.shares);
      double sum = 0;
      for (const std::size_t child : members) sum += add_op(child);
      if (dearest && sum <= *dearest) {
        total.shares.resize(own_shares);
      } else {
        dearest = sum;
        total.shares.erase(total.shares.begin() + first_share, total.shares.begin() + own_shares);
      }
    }
    return always + dearest.value_or(0);
  }
};

OpTree::OpTree(const std::vector<OpRecord>& ops) : ops_(ops), parents_(ops.size(), kNone), children_(ops.size() + 1) {
  std::unordered_map<std::string_view, std::size_t> parents_by_name;
  for (const OpRecord& op : ops)
    if (!op.parent.empty()) parents_by_name.try_emplace(op.parent, kNone);
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (!ops[i].parent.empty()) parents_[i] = parents_by_name[ops[i].parent];
    children_[parents_[i] == kNone ? ops.size() : parents_[i]].push_back(i);
    if (const auto named = parents_by_name.find(ops[i].name); named != parents_by_name.end()) named->second = i;
  }
}

const OpRecord* OpTree::parent_of(const OpRecord& op) const {
  const std::size_t parent = parents_[index_of(op)];
  return parent == kNone ? nullptr : &ops_[parent];
}

OpSelection OpTree::all() const {
  OpSelection ops;
  for (const OpRecord& op : ops_) ops.push_back(&op);
  return ops;
}

std::vector<bool> OpTree::flags_with_nested(const OpSelection& selected) const {
  std::vector<bool> flags(ops_.size());
  for (const OpRecord* op : selected) flags[index_of(*op)] = true;
  for (std::size_t i = 0; i < ops_.size(); ++i)
    if (parents_[i] != kNone && flags[parents_[i]]) flags[i] = true;
  return flags;
}

OpSelection OpTree::with_nested(const OpSelection& selected) const {
  const std::vector<bool> flags = flags_with_nested(selected);
  OpSelection ops = all();
  std::erase_if(ops, [&](const OpRecord* op) { return !flags[index_of(*op)]; });
  return ops;
}

OpSelection OpTree::outermost(const OpSelection& selected) const {
  const std::vector<bool> flags = flags_with_nested(selected);
  OpSelection ops = selected;
  std::erase_if(ops, [&](const OpRecord* op) {
    const std::size_t parent = parents_[index_of(*op)];
    return parent != kNone && flags[parent];
  });
  return ops;
}

OpTotal OpTree::total(const OpSelection& selected, const OpFigure& figure) const {
  const std::vector<bool> flags = flags_with_nested(selected);
  Summing summing{*this, figure, [&](std::size_t i) { return flags[i]; }};
  summing.total.value = summing.add_children(ops_.size());
  return std::move(summing.total);
}

std::optional<double> OpTree::own_figure(const OpRecord& op, const OpFigure& figure) const {
  if (!figure(op)) return std::nullopt;
  Summing summing{*this, figure, [](std::size_t) { return true; }};
  summing.add_op(index_of(op));
  return summing.total.shares.front().value;
}

}  // namespace tilecheck
