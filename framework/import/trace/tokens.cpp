#include "import/trace/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tilecheck::trace {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

// `digits` times ten to the `exponent`, ignoring a decimal point among them. Ties go to even.
std::optional<Nanoseconds> scale(std::string_view digits, std::int64_t exponent) {
  const auto point = std::min(digits.find('.'), digits.size());
  std::int64_t whole_digits = static_cast<std::int64_t>(point) + exponent;
  Nanoseconds value = 0;
  int first_dropped = 0;
  bool has_more_dropped = false;
  for (const char digit : digits) {
    if (digit == '.') continue;
    if (whole_digits > 0) {
      if (value > kLatestTime / 10) return std::nullopt;
      value = value * 10 + (digit - '0');
    } else if (whole_digits == 0) {
      first_dropped = digit - '0';
    } else {
      has_more_dropped |= digit != '0';
    }
    --whole_digits;
  }
  for (; whole_digits > 0 && value != 0; --whole_digits) {
    if (value > kLatestTime / 10) return std::nullopt;
    value *= 10;
  }
  if (first_dropped > 5 || (first_dropped == 5 && (has_more_dropped || value % 2 == 1))) ++value;
  return value <= kLatestTime ? std::optional(value) : std::nullopt;
}

// Moves the digits at the front of a text, up to `most` of them, on to the end of a number. Returns how many it took.
std::size_t take_digits(std::string_view& text, std::size_t most, std::uint64_t& number) {
  std::size_t count = 0;
  for (most = std::min(most, text.size()); count < most && is_digit(text[count]); ++count)
    number = number * 10 + (text[count] - '0');
  text.remove_prefix(count);
  return count;
}

}  // namespace

[[gnu::flatten]] Nanoseconds plain_microseconds(std::string_view text) {
  constexpr std::size_t kMostWholeDigits = 16;
  constexpr std::array<std::uint64_t, 4> kScaleByDecimals{1000, 100, 10, 1};
  std::uint64_t value = 0;
  if (take_digits(text, kMostWholeDigits, value) == 0) return kNotPlain;
  std::size_t decimals = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    decimals = take_digits(text, 3, value);
  }
  value *= kScaleByDecimals[decimals];
  return text.empty() && value <= kLatestTime ? static_cast<Nanoseconds>(value) : kNotPlain;
}

[[gnu::flatten]] std::int64_t plain_whole(std::string_view text) {
  std::uint64_t value = 0;
  const bool has_digits = take_digits(text, std::numeric_limits<std::int64_t>::digits10, value) > 0;
  return has_digits && text.empty() ? static_cast<std::int64_t>(value) : kNotPlain;
}

std::optional<Nanoseconds> parse_any_microseconds(std::string_view text) {
  if (text.ends_with(" us")) text.remove_suffix(3);
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  std::size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  if (length == 0) return std::nullopt;
  if (length < text.size() && text[length] == '.') {
    ++length;
    while (length < text.size() && is_digit(text[length])) ++length;
  }
  std::int64_t exponent = 0;
  if (length < text.size()) {
    if (text[length] != 'e' && text[length] != 'E') return std::nullopt;
    std::string_view power = text.substr(length + 1);
    if (power.starts_with('+')) power.remove_prefix(1);
    const auto parsed = parse_whole(power);
    if (!parsed) return std::nullopt;
    exponent = std::clamp<std::int64_t>(*parsed, -1000, 1000);
  }
  const auto value = scale(text.substr(0, length), exponent + 3);
  return value && is_negative ? std::optional(-*value) : value;
}

std::optional<std::int64_t> parse_any_whole(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const std::string_view rest(end, text.end());
  const bool is_whole =
      rest.empty() || (rest.front() == '.' && rest.find_first_not_of('0', 1) == std::string_view::npos);
  return error == std::errc() && is_whole ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_finite(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool is_number = error == std::errc() && end == text.end() && std::isfinite(value);
  return is_number ? std::optional(value) : std::nullopt;
}

}  // namespace tilecheck::trace
