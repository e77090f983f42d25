// Lengths of unions of time intervals: how long anything at all was running.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "core/sorting.h"
#include "report/timeline/timeline.h"

namespace tilecheck {

class Intervals {
 public:
  void add(Nanoseconds start, Nanoseconds end) { spans_.emplace_back(start, end); }
  void add(const Event& event) { add(event.start, event.end()); }
  void add(const Intervals& other) { spans_.insert(spans_.end(), other.spans_.begin(), other.spans_.end()); }

  [[nodiscard]] std::size_t count() const { return spans_.size(); }

  [[nodiscard]] Nanoseconds union_length() const {
    auto sorted = spans_;
    sort_if_needed(sorted);  // Merge sort, which suits runs that are already in order.
    Nanoseconds length = 0;
    Nanoseconds covered_until = std::numeric_limits<Nanoseconds>::min();
    for (const auto& [start, end] : sorted) {
      if (end <= covered_until) continue;
      length += end - std::max(start, covered_until);
      covered_until = end;
    }
    return length;
  }

  // How long both these and the others were running.
  [[nodiscard]] Nanoseconds overlap_with(const Intervals& other) const {
    Intervals either = *this;
    either.add(other);
    return union_length() + other.union_length() - either.union_length();
  }

 private:
  std::vector<std::pair<Nanoseconds, Nanoseconds>> spans_;
};

}  // namespace tilecheck
