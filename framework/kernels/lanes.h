// Reductions in a fixed order that the compiler may vectorise, so results do not depend on the processor.
#pragma once

#include <cstdint>

namespace tilecheck {

template <class T, class Term, class Combine>
inline T fold_lanes(std::int64_t count, T identity, Term term, Combine combine) {
  constexpr std::int64_t kLanes = 32;
  T result = identity;
  std::int64_t i = 0;
  if (count >= kLanes) {
    T lanes[kLanes];
    for (T& lane : lanes) lane = identity;
    for (; i + kLanes <= count; i += kLanes)
      for (std::int64_t j = 0; j < kLanes; ++j) lanes[j] = combine(lanes[j], term(i + j));
    for (std::int64_t j = 0; j < kLanes / 4; ++j)
      lanes[j] = combine(combine(lanes[j], lanes[j + 8]), combine(lanes[j + 16], lanes[j + 24]));
    for (std::int64_t j = 0; j < kLanes / 4; ++j) result = combine(result, lanes[j]);
  }
  for (; i < count; ++i) result = combine(result, term(i));
  return result;
}

template <class T, class Term>
inline T sum_lanes(std::int64_t count, Term term) {
  return fold_lanes<T>(count, 0, term, [](T a, T b) { return a + b; });
}

}  // namespace tilecheck
