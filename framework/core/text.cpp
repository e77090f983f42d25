#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tilecheck {
namespace {

constexpr std::size_t kLongestQuote = 200;
constexpr std::size_t kLongestSearchForPassword = 8192;
constexpr std::size_t kMostCandidatesListed = 12;

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Edits between two words, where swapping neighbours is one edit and letter case is free.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, kLongestQuote);
  b = b.substr(0, kLongestQuote);
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) && lower(a[i - 2]) == lower(b[j - 1]))
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row[b.size()];
}

// The length of the UTF-8 sequence that starts the text, or 0 if it is malformed.
std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return 1;
  if (byte(0) < 0xC2 || byte(0) > 0xF4) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i)
    if ((byte(i) & 0xC0U) != 0x80) return 0;
  const bool overlong = (byte(0) == 0xE0 && byte(1) < 0xA0) || (byte(0) == 0xF0 && byte(1) < 0x90);
  const bool no_character = (byte(0) == 0xED && byte(1) > 0x9F) || (byte(0) == 0xF4 && byte(1) > 0x8F);
  return overlong || no_character ? 0 : length;
}

std::string escaped_byte(char byte) { return fmt::format("\\x{:02X}", static_cast<unsigned char>(byte)); }
bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20; }

}  // namespace

void TextPart::append_characters(std::string& text, const void* characters) {
  text += static_cast<const char*>(characters);
}

std::string concatenate(std::initializer_list<TextPart> parts) {
  std::string text;
  for (const TextPart& part : parts) part.append_to(text);
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

// An address may be mistyped, so it hides all that could be a password: up to the last '@', or to the end of the line.
std::string without_password(std::string_view text) {
  constexpr std::string_view kHidden = "***", kParameter = "password=";
  std::vector<std::string> lines;
  for (const std::string_view whole : split(text, '\n')) {
    std::string& line = lines.emplace_back(whole);
    const std::string lower = to_lower(line);
    const std::size_t slash = lower.find(":/", std::min(lower.find("postg"), lower.find("sql")));
    const std::size_t colon = slash == std::string::npos ? slash : lower.find(':', slash + 1);
    const std::size_t parameter = lower.find(kParameter), at = lower.rfind('@', parameter);
    if (parameter != std::string::npos && !lower.substr(parameter + kParameter.size()).starts_with(kHidden))
      line.replace(parameter + kParameter.size(), std::string::npos, kHidden);
    if (at != std::string::npos && colon < at) line.replace(colon + 1, at - colon - 1, kHidden);
  }
  return join(lines, "\n");
}

std::string quote(std::string_view whole) {
  const std::string shown = without_password(whole.substr(0, kLongestSearchForPassword));
  const std::string_view text = shown;
  std::string result = "'";
  for (const char c : clean_utf8(text.substr(0, kLongestQuote))) result += is_control(c) ? escaped_byte(c) : str_cat(c);
  return result + (text.size() > kLongestQuote ? "...'" : "'");
}

std::optional<std::int64_t> parse_integer(std::string_view text) { return parse_whole<std::int64_t>(text); }

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "0") return false;
  return std::nullopt;
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  std::size_t p = 0, t = 0, after_star = std::string_view::npos, star_text = 0;
  while (t < text.size()) {
    const bool escaped = p + 1 < pattern.size() && pattern[p] == '\\';
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_text = t;
    } else if (p < pattern.size() && pattern[p] == '?') {
      ++p;
      t += std::max<std::size_t>(1, utf8_length(text.substr(t)));
    } else if (p < pattern.size() && pattern[escaped ? p + 1 : p] == text[t]) {
      p += escaped ? 2 : 1;
      ++t;
    } else if (after_star != std::string_view::npos) {
      p = after_star;
      t = ++star_text;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

bool is_one_slip_from(std::string_view word, std::string_view other) { return edit_distance(word, other) <= 1; }

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  std::string best;
  std::size_t least = std::string::npos;
  for (const std::string& candidate : candidates) {
    if (const std::size_t distance = edit_distance(word, candidate); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return "there are none to choose from";
  const std::string best = nearest(word, candidates);
  if (edit_distance(word, best) <= std::max<std::size_t>(2, word.size() / 3))
    return "did you mean " + quote(best) + "?";
  if (candidates.size() > kMostCandidatesListed) return "the nearest is " + quote(best);
  return "use one of " + join(candidates, ", ");
}

std::string printable(std::string_view text) {
  const std::string clean = clean_utf8(text);
  std::string result;
  for (std::size_t at = 0; at < clean.size(); ++at) {
    const char c = clean[at];
    // U+0080 to U+009F are controls too.
    const bool is_wide_control = c == '\xC2' && static_cast<unsigned char>(clean[at + 1]) < 0xA0;
    if (is_wide_control) {
      result += escaped_byte(clean[++at]);
    } else if ((is_control(c) && c != '\n' && c != '\t') || c == '\x7F') {
      result += escaped_byte(c);
    } else {
      result += c;
    }
  }
  return result;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string clean_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    result += length == 0 ? escaped_byte(text[0]) : std::string(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(1, length));
  }
  return result;
}

std::string escape_xml(std::string_view text) {
  std::string result;
  for (const char c : clean_utf8(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += is_control(c) && c != '\n' && c != '\t' ? escaped_byte(c) : str_cat(c);
    }
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : clean_utf8(text)) {
    if (std::string_view("\\`*_[]<>|#&~$!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\n' || c == '\r' ? ' ' : c;
  }
  return escaped;
}

}  // namespace tilecheck
