// Numbers, read from the text that simdjson found, so that no digit of a time is lost to a double.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "report/timeline/timeline.h"

namespace tilecheck::trace {

inline constexpr std::string_view kJsonSpace = " \t\r\n";

// A token without the white space after it and, if it is a string, without its quotes.
inline std::string_view bare(std::string_view token) {
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  if (token.size() >= 2 && token.front() == '"') return token.substr(1, token.size() - 2);
  return token;
}

// Nearly every number has no sign, no exponent and nothing to round. These read such numbers, and the others read all.
// They return no std::optional, since GCC passes one through memory in a way that stalls the processor.
inline constexpr std::int64_t kNotPlain = -1;
Nanoseconds plain_microseconds(std::string_view text);
std::int64_t plain_whole(std::string_view text);
std::optional<Nanoseconds> parse_any_microseconds(std::string_view text);
std::optional<std::int64_t> parse_any_whole(std::string_view text);

// Microseconds such as `12`, `1712195495519689.047`, `1.5e3` or `3.250 us`, to the nearest
// nanosecond. Empty if the text is no number or is beyond kLatestTime.
[[gnu::always_inline]] inline std::optional<Nanoseconds> parse_microseconds(std::string_view text) {
  const Nanoseconds plain = plain_microseconds(text);
  return plain != kNotPlain ? plain : parse_any_microseconds(text);
}

// Also from `128.0`, as a script that went through floats writes it.
[[gnu::always_inline]] inline std::optional<std::int64_t> parse_whole(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::int64_t plain = plain_whole(text);
  return plain != kNotPlain ? plain : parse_any_whole(text);
}

// Empty for `inf` and `nan` too.
std::optional<double> parse_finite(std::string_view text);

}  // namespace tilecheck::trace
