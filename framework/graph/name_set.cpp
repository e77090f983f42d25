#include "graph/name_set.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck {

int& NameSet::uses_of(Of kind, const std::string& name) {
  auto [entry, is_new] = uses_.add(name);
  if (is_new) {
    char* const copy = std::pmr::polymorphic_allocator<char>(&characters_).allocate(name.size() + 1);
    std::ranges::copy(name, copy);
    entry.name = {copy, name.size()};
  }
  return entry.value[static_cast<std::size_t>(kind)];
}

std::string NameSet::take(Of kind, const std::string& wanted) {
  int number = ++uses_of(kind, wanted);
  if (number == 1) return wanted;
  while (uses_of(kind, str_cat(wanted, "#", number)) > 0) ++number;
  uses_of(kind, wanted) = number;
  return take(kind, str_cat(wanted, "#", number));
}

}  // namespace tilecheck
