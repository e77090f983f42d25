// Quantities whose unit the compiler checks: Bytes{8} + Cycles{8} does not compile.
#pragma once

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <string>

#pragma GCC visibility push(default)
namespace tilecheck {

template <class Tag>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(std::int64_t count) : count_(count) {}
  constexpr std::int64_t count() const { return count_; }

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr auto operator<=>(Quantity, Quantity) = default;
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.count_ + b.count_}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.count_ - b.count_}; }
  friend constexpr Quantity operator*(Quantity a, std::int64_t times) { return Quantity{a.count_ * times}; }

 private:
  std::int64_t count_ = 0;
};

using Bytes = Quantity<struct ByteTag>;
using Cycles = Quantity<struct CycleTag>;
using Flops = Quantity<struct FlopTag>;

std::string to_string(Bytes bytes);    ///< "96 KiB"
std::string to_string(Cycles cycles);  ///< "12,345 cycles"
std::string to_string(Flops flops);    ///< "1.81 GFLOP"
std::ostream& operator<<(std::ostream& out, Bytes bytes);
std::ostream& operator<<(std::ostream& out, Cycles cycles);
std::ostream& operator<<(std::ostream& out, Flops flops);

inline namespace literals {
constexpr Bytes operator""_B(unsigned long long n) { return Bytes{static_cast<std::int64_t>(n)}; }
constexpr Bytes operator""_KiB(unsigned long long n) { return Bytes{static_cast<std::int64_t>(n << 10U)}; }
constexpr Bytes operator""_MiB(unsigned long long n) { return Bytes{static_cast<std::int64_t>(n << 20U)}; }
constexpr Bytes operator""_GiB(unsigned long long n) { return Bytes{static_cast<std::int64_t>(n << 30U)}; }
constexpr Cycles operator""_cycles(unsigned long long n) { return Cycles{static_cast<std::int64_t>(n)}; }
}  // namespace literals

}  // namespace tilecheck
#pragma GCC visibility pop
