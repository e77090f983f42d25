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

// Microseconds such as `12`, `1712195495519689.047`, `1.5e3` or `3.250 us`, to the nearest
// nanosecond. Empty if the text is no number or is beyond kLatestTime.
std::optional<Nanoseconds> parse_microseconds(std::string_view text);

// Also from `128.0`, as a script that went through floats writes it.
std::optional<std::int64_t> parse_whole(std::string_view text);
// Empty for `inf` and `nan` too.
std::optional<double> parse_finite(std::string_view text);

}  // namespace tilecheck::trace
