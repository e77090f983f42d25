#include "core/small_floats.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

namespace tilecheck {
namespace {

struct FloatFormat {
  int mantissa_bits, bias;
  unsigned sign_bit;
  unsigned largest, overflow, nan;  // Codes.

  // Such a format has no negative zero.
  bool has_nan_for_negative_zero() const { return nan == sign_bit; }
};

// E8M0 is a bare exponent, with no sign and no zero.
constexpr int kE8M0Bias = 127;
constexpr unsigned kE8M0Nan = 0xFF;

const FloatFormat& format_of(DataType type) {
  static constexpr std::array<FloatFormat, 6> kFormats{{
      {3, 7, 0x80, 0x7E, 0x7F, 0x7F},               // E4M3FN
      {3, 8, 0x80, 0x7F, 0x80, 0x80},               // E4M3FNUZ
      {2, 15, 0x80, 0x7B, 0x7C, 0x7E},              // E5M2
      {2, 16, 0x80, 0x7F, 0x80, 0x80},              // E5M2FNUZ
      {0, kE8M0Bias, 0, 0xFE, kE8M0Nan, kE8M0Nan},  // E8M0
      {1, 1, 0x8, 0x7, 0x7, 0},                     // E2M1, in which NaN becomes 0
  }};
  return kFormats[static_cast<int>(type) - static_cast<int>(DataType::kFloat8E4M3FN)];
}

// Ties go up.
unsigned encode_power_of_two(double value) {
  if (!(value > 0) || std::isinf(value)) return kE8M0Nan;
  const int below = std::ilogb(value);
  const int code = below + (std::ldexp(value, -below) >= 1.5 ? 1 : 0) + kE8M0Bias;
  return code < 0 ? kE8M0Nan : std::min(static_cast<unsigned>(code), kE8M0Nan);
}

}  // namespace

float decode_small_float(DataType type, unsigned code) {
  if (type == DataType::kFloat8E8M0)
    return code == kE8M0Nan ? NAN : std::ldexp(1.0F, static_cast<int>(code) - kE8M0Bias);
  const FloatFormat& format = format_of(type);
  if (format.has_nan_for_negative_zero() && code == format.nan) return NAN;
  const float sign = (code & format.sign_bit) != 0 ? -1 : 1;
  const unsigned magnitude = code & ~format.sign_bit;
  if (magnitude > format.largest)
    return magnitude == format.overflow && magnitude != format.nan ? sign * INFINITY : NAN;
  const int steps_per_octave = 1 << format.mantissa_bits;
  const int exponent = static_cast<int>(magnitude) / steps_per_octave;
  const int steps = static_cast<int>(magnitude) % steps_per_octave + (exponent > 0 ? steps_per_octave : 0);
  return sign * std::ldexp(static_cast<float>(steps), std::max(exponent, 1) - format.bias - format.mantissa_bits);
}

unsigned encode_small_float(DataType type, double value) {
  if (type == DataType::kFloat8E8M0) return encode_power_of_two(value);
  const FloatFormat& format = format_of(type);
  if (std::isnan(value)) return format.nan;
  const unsigned sign = std::signbit(value) ? format.sign_bit : 0;
  if (std::isinf(value)) return sign | format.overflow;
  // Counted in steps of the last place, so that rounding up carries into the exponent by itself.
  const int exponent = std::max(value == 0 ? INT_MIN : std::ilogb(value), 1 - format.bias);
  const auto steps =
      static_cast<unsigned>(std::nearbyint(std::ldexp(std::abs(value), format.mantissa_bits - exponent)));
  const unsigned magnitude = (static_cast<unsigned>(exponent + format.bias - 1) << format.mantissa_bits) + steps;
  if (magnitude == 0 && format.has_nan_for_negative_zero()) return 0;
  return sign | (magnitude > format.largest ? format.overflow : magnitude);
}

float largest_small_float(DataType type) { return decode_small_float(type, format_of(type).largest); }

}  // namespace tilecheck
