// Random choices that are the same on every machine.
#pragma once

#include <initializer_list>
#include <vector>

#include "core/random.h"

namespace tilecheck::faults {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_.next() % static_cast<std::uint64_t>(most - least + 1));
  }
  std::size_t below(std::size_t count) { return random_.next() % count; }
  bool percent(int chance) { return between(0, 99) < chance; }
  double signed_unit() { return random_.signed_unit(); }

  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T>
  std::vector<T> shuffled(std::vector<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
    return items;
  }

 private:
  Random random_;
};

}  // namespace tilecheck::faults
