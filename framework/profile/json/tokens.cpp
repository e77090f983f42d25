#include "profile/json/tokens.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tilecheck::profile {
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

std::optional<char32_t> parse_code_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  const std::string_view digits = text.substr(2, 4);
  if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.end()) return std::nullopt;
  return unit;
}

void append_utf8(std::string& text, char32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> kLead = {0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead.at(static_cast<std::size_t>(following)) | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

// Decodes the `\uXXXX`, or the pair of them, that starts `text`. Returns its length; 0 if malformed.
std::size_t append_unicode_escape(std::string& result, std::string_view text) {
  const auto unit = parse_code_unit(text);
  if (!unit) return 0;
  if (*unit < 0xD800 || *unit > 0xDFFF) {
    append_utf8(result, *unit);
    return 6;
  }
  const auto low = parse_code_unit(text.substr(6));
  const bool is_pair = *unit < 0xDC00 && low && *low >= 0xDC00 && *low <= 0xDFFF;
  append_utf8(result, is_pair ? 0x10000 + ((*unit - 0xD800) << 10U) + (*low - 0xDC00) : 0xFFFD);
  return is_pair ? 12 : 6;
}

}  // namespace

std::optional<Nanoseconds> parse_microseconds(std::string_view text) {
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

std::optional<std::int64_t> parse_whole(std::string_view text) {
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

std::string unescape(std::string_view text, bool& had_unknown_escape) {
  constexpr std::string_view kEscapes = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  std::string result;
  std::string_view rest = text;
  for (auto at = rest.find('\\'); at != std::string_view::npos; at = rest.find('\\')) {
    result += rest.substr(0, at);
    rest.remove_prefix(at);
    const auto known = rest.size() > 1 ? kEscapes.find(rest[1]) : std::string_view::npos;
    std::size_t length = 2;
    if (known != std::string_view::npos) {
      result += kMeanings[known];
    } else {
      length = append_unicode_escape(result, rest);
    }
    if (length == 0) {
      had_unknown_escape = true;
      return std::string(text);
    }
    rest.remove_prefix(length);
  }
  return result.append(rest);
}

}  // namespace tilecheck::profile
