// Seeded numbers and hashes that are the same on every machine and standard library.
#pragma once

#include <cstdint>
#include <string_view>

namespace tilecheck {

// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }
  float signed_unit() { return static_cast<float>(next() >> 40U) * 0x1p-23F - 1.0F; }  // In [-1, 1).

 private:
  std::uint64_t state_;
};

// FNV-1a, in 64 or 32 bits. Seeded weights, snapshots' names and stored histories depend on it, so it cannot change.
template <class Word = std::uint64_t>
constexpr Word stable_hash(std::string_view text) {
  constexpr bool kIsWide = sizeof(Word) == 8;
  constexpr auto kPrime = static_cast<Word>(kIsWide ? 0x100000001B3U : 0x1000193U);
  auto hash = static_cast<Word>(kIsWide ? 0xCBF29CE484222325U : 0x811C9DC5U);
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * kPrime;
  return hash;
}

}  // namespace tilecheck
