// Hash tables keyed by names that outlive them. The entries lie in the order in which they were added, and the hashed
// part holds only their positions. So it stays in the cache for a graph several times as large as it otherwise would,
// and grows without reading a name. Adding an entry may move the others.
#pragma once

#include <tsl/robin_set.h>

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "core/huge_pages.h"

namespace tilecheck {

template <class T>
class NameTable {
 public:
  struct Entry {
    std::string_view name;
    [[no_unique_address]] T value;
  };
  using Entries = LargeVector<Entry>;

  NameTable() { slots_.max_load_factor(kMostFull); }

  void reserve(std::size_t count) {
    entries_.reserve(count);
    slots_.reserve(count);
  }
  const Entries& entries() const { return entries_; }

  // Null if the name is not there.
  const Entry* find(std::string_view name) const {
    const auto slot = slots_.find(Wanted{hash_of(name), name, entries_});
    return slot == slots_.end() ? nullptr : &entries_[slot->position];
  }
  bool contains(std::string_view name) const { return find(name) != nullptr; }

  // The name's entry, and whether it is new. An old one keeps its value.
  std::pair<Entry&, bool> add(std::string_view name, T value = {}) {
    const std::uint32_t hash = hash_of(name);
    if (const auto slot = slots_.find(Wanted{hash, name, entries_}); slot != slots_.end())
      return {entries_[slot->position], false};
    entries_.push_back({name, std::move(value)});
    slots_.insert(Slot{hash, static_cast<std::uint32_t>(entries_.size() - 1)});
    return {entries_.back(), true};
  }
  T& operator[](std::string_view name) { return add(name).first.value; }

 private:
  static constexpr float kMostFull = 0.8F;

  struct Slot {
    std::uint32_t hash, position;
  };
  struct Wanted {
    std::uint32_t hash;
    std::string_view name;
    const Entries& entries;
  };
  struct Hash {
    std::size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
    bool operator()(const Slot& a, const Slot& b) const { return a.position == b.position; }
    bool operator()(const Slot& slot, const Wanted& wanted) const {
      return slot.hash == wanted.hash && wanted.entries[slot.position].name == wanted.name;
    }
  };

  static std::uint32_t hash_of(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
  }

  Entries entries_;
  tsl::robin_set<Slot, Hash, Equal, HugePageAllocator<Slot>> slots_;
};

using NameViews = NameTable<std::monostate>;

}  // namespace tilecheck
