#pragma once

#include <algorithm>
#include <functional>

namespace tilecheck {

// A stable sort for what is often in order already, such as the events of a trace. Such a range is only read.
template <class Range, class Less = std::ranges::less, class Key = std::identity>
void sort_if_needed(Range& range, Less less = {}, Key key = {}) {
  if (!std::ranges::is_sorted(range, less, key)) std::ranges::stable_sort(range, less, key);
}

}  // namespace tilecheck
