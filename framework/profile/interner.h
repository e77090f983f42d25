#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/name_table.h"
#include "report/timeline/timeline.h"

namespace tilecheck::profile {

// Remembers what a piece of text led to, so that text that repeats is decoded and stored once.
class TextCache {
 public:
  TextCache() = default;
  TextCache(TextCache&&) noexcept = default;  // A copy's table would point into the original.

  template <class Make>
  Index find_or(std::string_view text, Make make) {
    if (const auto* found = indices_.find(text)) return found->value;
    const Index index = make();
    indices_.add(texts_.emplace_back(text), index);
    return index;
  }

 private:
  std::deque<std::string> texts_;
  NameTable<Index> indices_;
};

template <class Item>
Index append(std::vector<Item>& table, Item item) {
  table.push_back(std::move(item));
  return static_cast<Index>(table.size() - 1);
}

// Adds each distinct string to a table once.
class Interner {
 public:
  explicit Interner(std::vector<std::string>& strings) : strings_(strings) {}
  Index operator()(std::string_view text) {
    return cache_.find_or(text, [&] { return append(strings_, std::string(text)); });
  }

 private:
  std::vector<std::string>& strings_;
  TextCache cache_;
};

}  // namespace tilecheck::profile
