// Hash tables keyed by names that outlive them. Their entries lie in one array, so in a graph too large for the cache a
// look-up misses it once, where std::unordered_map misses it several times. Adding an entry may move the others.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <string_view>

#include "core/huge_pages.h"

namespace tilecheck {

inline constexpr bool kKeepsHashes = true;

template <class T>
using NameTable = tsl::robin_map<std::string_view, T, std::hash<std::string_view>, std::equal_to<>,
                                 HugePageAllocator<std::pair<std::string_view, T>>, kKeepsHashes>;
using NameViews = tsl::robin_set<std::string_view, std::hash<std::string_view>, std::equal_to<>,
                                 HugePageAllocator<std::string_view>, kKeepsHashes>;

}  // namespace tilecheck
