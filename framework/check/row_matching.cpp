#include "check/row_matching.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <unordered_map>

#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostAlignmentCells = 25'000'000;

using Rows = std::vector<const SnapshotRow*>;
using Key = std::function<std::string(const SnapshotRow&)>;  // An empty key matches nothing.

std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  while (name.ends_with('_')) name.pop_back();
  return name;
}

// Each property of a row as a number, to compare many pairs quickly.
struct Traits {
  int type, module, result, figures, stem, name;
};

// Zero if the rows cannot be the same op.
int likeness(const Traits& a, const Traits& b) {
  if (a.type != b.type) return 0;
  const auto same = [](int x, int y, int points) { return x == y ? points : 0; };
  return 1 + same(a.figures, b.figures, 8) + same(a.result, b.result, 6) + same(a.module, b.module, 6) +
         same(a.stem, b.stem, 2) + same(a.name, b.name, 1);
}

class Matcher {
 public:
  Matcher(const Snapshot& before, const Snapshot& after, bool ops) {
    for (const SnapshotRow& row : before.rows)
      if (row.is_op == ops) before_.push_back(&row);
    for (const SnapshotRow& row : after.rows)
      if (row.is_op == ops) after_.push_back(&row);
    for (const SnapshotMetric& metric : after.metrics)
      if (metric.info.exact && before.has_shares(metric.info.name) && after.has_shares(metric.info.name) &&
          !metric.info.name.starts_with("memory."))  // An op's share of a peak depends on the other ops.
        telling_metrics_.push_back(metric.info.name);
  }

  std::string figures(const SnapshotRow& row) const {
    std::string text;
    for (const std::string& query : telling_metrics_) text += str_cat(row.share(query), " ");
    return text;
  }

  // Whether both sides have the same names for the same types, as when nothing was renumbered.
  bool have_same_names() const {
    const auto names = [](const Rows& rows) {
      std::map<std::string_view, std::string_view> types;
      for (const SnapshotRow* row : rows) types[row->name] = row->type;
      return types;
    };
    return names(before_) == names(after_);
  }

  void pair_unique(const Key& key) { pair_groups(key, 1); }
  // Two compilers give different types to the same work.
  void pair_unique_of_any_type(const Key& key) { pair_groups(key, 1, false); }
  void pair_in_order(const Key& key) { pair_groups(key, std::max(before_.size(), after_.size())); }

  // The pairing with the greatest total likeness that keeps both orders.
  void align() {
    const std::size_t columns = after_.size() + 1;
    if (before_.size() * columns > kMostAlignmentCells) return;
    std::unordered_map<std::string, int> numbers;
    const std::vector<Traits> old_traits = traits_of(before_, numbers);
    const std::vector<Traits> new_traits = traits_of(after_, numbers);
    std::vector<int> best((before_.size() + 1) * columns, 0);
    const auto at = [&](std::size_t i, std::size_t j) -> int& { return best[(i * columns) + j]; };
    for (std::size_t i = before_.size(); i-- > 0;)
      for (std::size_t j = after_.size(); j-- > 0;)
        at(i, j) = std::max({at(i + 1, j), at(i, j + 1), at(i + 1, j + 1) + likeness(old_traits[i], new_traits[j])});
    for (std::size_t i = 0, j = 0; i < before_.size() && j < after_.size();) {
      const int points = likeness(old_traits[i], new_traits[j]);
      if (points > 0 && at(i, j) == at(i + 1, j + 1) + points)
        pair(i++, j++);
      else
        ++(at(i, j) == at(i + 1, j) ? i : j);
    }
    drop_paired();
  }

  void finish(std::vector<RowPair>& pairs) const {
    pairs.insert(pairs.end(), pairs_.begin(), pairs_.end());
    for (const SnapshotRow* row : after_) pairs.push_back({nullptr, row});
    for (const SnapshotRow* row : before_) pairs.push_back({row, nullptr});
  }

 private:
  std::vector<Traits> traits_of(const Rows& rows, std::unordered_map<std::string, int>& numbers) const {
    const auto number = [&](const std::string& text) {
      return numbers.emplace(text, static_cast<int>(numbers.size())).first->second;
    };
    std::vector<Traits> traits;
    for (const SnapshotRow* row : rows)
      traits.push_back({number(row->type), number(row->module), number(row->result), number(figures(*row)),
                        number(without_digits(row->name)), number(row->name)});
    return traits;
  }

  void pair_groups(const Key& key, std::size_t largest_group, bool of_one_type = true) {
    const auto type_of = [&](const SnapshotRow* row) { return of_one_type ? row->type : std::string_view(); };
    std::map<std::pair<std::string_view, std::string>, std::array<std::vector<std::size_t>, 2>> groups;
    for (std::size_t i = 0; i < before_.size(); ++i) groups[{type_of(before_[i]), key(*before_[i])}][0].push_back(i);
    for (std::size_t j = 0; j < after_.size(); ++j) groups[{type_of(after_[j]), key(*after_[j])}][1].push_back(j);
    for (const auto& [group, sides] : groups) {
      if (group.second.empty() || std::max(sides[0].size(), sides[1].size()) > largest_group) continue;
      for (std::size_t k = 0; k < std::min(sides[0].size(), sides[1].size()); ++k) pair(sides[0][k], sides[1][k]);
    }
    drop_paired();
  }

  void pair(std::size_t i, std::size_t j) {
    pairs_.push_back({before_[i], after_[j]});
    before_[i] = after_[j] = nullptr;
  }

  void drop_paired() {
    std::erase(before_, nullptr);
    std::erase(after_, nullptr);
  }

  Rows before_, after_;  // Not yet paired.
  std::vector<RowPair> pairs_;
  std::vector<std::string> telling_metrics_;
};

std::string name_of(const SnapshotRow& row) { return row.name; }

std::string origins_of(const SnapshotRow& row) {
  std::vector<std::string> origins = row.origins();
  std::ranges::sort(origins);
  return join(origins, "\n");
}

// The model's own names can be trusted if it is the same model, since an edit may renumber them.
bool are_of_one_model(const Snapshot& before, const Snapshot& after) {
  const auto named_sources = [](const Snapshot& snapshot) {
    std::set<std::string_view> names;
    for (const SnapshotRow& row : snapshot.rows) names.insert(row.sources.begin(), row.sources.end());
    return names;
  };
  if (!before.has_origins || !after.has_origins) return false;
  if (before.device.name != after.device.name) return true;
  const auto names = named_sources(before);
  return !names.empty() && names == named_sources(after) && before.target.empty();
}

}  // namespace

std::vector<RowPair> match_rows(const Snapshot& before, const Snapshot& after) {
  std::vector<RowPair> pairs;

  // From the strongest evidence to the weakest.
  Matcher ops(before, after, true);
  const bool same_names = ops.have_same_names();
  const Key everything = [&](const SnapshotRow& row) {
    return str_cat(row.module, "\n", row.result, "\n", ops.figures(row));
  };
  if (are_of_one_model(before, after)) ops.pair_unique_of_any_type(origins_of);
  ops.pair_unique([](const SnapshotRow& row) { return row.module.empty() ? "" : row.module + "\n" + row.result; });
  if (same_names)
    ops.pair_unique([](const SnapshotRow& row) { return str_cat(row.name, "\n", row.module, "\n", row.result); });
  ops.pair_unique([&](const SnapshotRow& row) { return row.result.empty() ? "" : everything(row); });
  ops.pair_unique(
      [](const SnapshotRow& row) { return row.sources.empty() || !row.result.empty() ? "" : origins_of(row); });
  ops.align();
  ops.pair_in_order(everything);
  ops.pair_in_order([](const SnapshotRow& row) { return row.module; });
  ops.pair_unique(name_of);
  ops.finish(pairs);

  Matcher parts(before, after, false);
  parts.pair_unique(name_of);
  parts.pair_unique([](const SnapshotRow& row) { return without_digits(row.name); });
  parts.finish(pairs);
  return pairs;
}

}  // namespace tilecheck
