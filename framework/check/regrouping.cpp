#include "check/regrouping.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "core/format.h"
#include "core/text.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

// Which things belong together, as links between them become known.
class Groups {
 public:
  explicit Groups(std::size_t count) : leaders_(count) { std::iota(leaders_.begin(), leaders_.end(), 0); }
  std::size_t leader_of(std::size_t member) {
    while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
    return member;
  }
  void link(std::size_t a, std::size_t b) { leaders_[leader_of(b)] = leader_of(a); }

 private:
  std::vector<std::size_t> leaders_;
};

// The ops of both snapshots are numbered in one run, the earlier snapshot's first.
struct Holders {
  std::vector<const SnapshotRow*> ops;
  std::size_t first_after = 0;
  std::vector<std::string> sources;  // In the order in which they were met.
  std::unordered_map<std::string, std::vector<std::size_t>> by_source;

  void add(const Snapshot& snapshot) {
    for (const SnapshotRow& row : snapshot.rows) {
      if (!row.is_op) continue;
      for (const std::string& source : row.origins()) {
        if (by_source[source].empty()) sources.push_back(source);
        by_source[source].push_back(ops.size());
      }
      ops.push_back(&row);
    }
  }

  // An exporter that numbers its ops gives an old name to another op once the model changes. Its module shows that.
  bool is_on_both_sides(const std::string& source) const {
    const std::vector<std::size_t>& holders = by_source.at(source);
    if (holders.front() >= first_after || holders.back() < first_after) return false;
    const SnapshotRow &old = *ops[holders.front()], &now = *ops[holders.back()];
    const bool is_numbered = source.starts_with("node_");
    return !is_numbered || old.module == now.module || old.origins().size() != now.origins().size();
  }
};

std::string in_words(std::size_t count) {
  constexpr std::array kWords{"no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"};
  return count < kWords.size() ? kWords.at(count) : format_count(static_cast<std::int64_t>(count));
}

}  // namespace

std::vector<Regrouping> find_regroupings(const Snapshot& before, const Snapshot& after) {
  if (!before.has_origins || !after.has_origins) return {};
  Holders holders;
  holders.add(before);
  holders.first_after = holders.ops.size();
  holders.add(after);
  std::erase_if(holders.sources, [&](const std::string& source) { return !holders.is_on_both_sides(source); });

  Groups groups(holders.ops.size());
  for (const std::string& source : holders.sources)
    for (const std::size_t op : holders.by_source[source]) groups.link(holders.by_source[source].front(), op);
  std::map<std::size_t, Regrouping> by_leader;
  for (const std::string& source : holders.sources)
    by_leader[groups.leader_of(holders.by_source[source].front())].sources.push_back(source);
  for (std::size_t op = 0; op < holders.ops.size(); ++op)
    if (const auto group = by_leader.find(groups.leader_of(op)); group != by_leader.end())
      (op < holders.first_after ? group->second.before : group->second.after).push_back(holders.ops[op]->name);

  std::vector<Regrouping> changed;
  for (auto& entry : by_leader)
    if (entry.second.before.size() != entry.second.after.size()) changed.push_back(std::move(entry.second));
  std::ranges::stable_sort(changed, {},
                           [](const Regrouping& each) { return std::ssize(each.before) - std::ssize(each.after); });
  return changed;
}

std::string describe(const Regrouping& regrouping) {
  const bool is_one = regrouping.sources.size() == 1;
  return str_cat(is_one ? "This op was " : str_cat("These ", in_words(regrouping.sources.size()), " ops were "),
                 in_words(regrouping.before.size()), regrouping.before.size() == 1 ? " kernel" : " kernels",
                 is_one ? ", and is now " : ", and are now ", in_words(regrouping.after.size()), ": ",
                 list_sources(regrouping.sources), " (", list_sources(regrouping.before), " -> ",
                 list_sources(regrouping.after), ").");
}

std::vector<TypeChange> find_type_changes(const std::vector<RowPair>& pairs) {
  std::vector<TypeChange> changes;
  for (const auto& [before, after] : pairs) {
    const bool knows_both = before != nullptr && after != nullptr && !before->dtype.empty() && !after->dtype.empty();
    if (knows_both && before->dtype != after->dtype)
      changes.push_back({after->name, after->origins(), before->dtype, after->dtype});
  }
  return changes;
}

std::string describe(const TypeChange& change) {
  const bool name_says_it = change.sources == std::vector{change.op};
  return str_cat(change.op, name_says_it ? "" : " (" + list_sources(change.sources) + ")", " computed in ",
                 change.before, ", and now does in ", change.after, ".");
}

}  // namespace tilecheck
