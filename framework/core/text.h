// Small operations on strings.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tilecheck {

// Appends text, a character, a number, or anything that has a to_string().
template <class T>
void str_append(std::string& text, const T& part) {
  if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    text += std::string_view(part);
  } else if constexpr (std::is_same_v<T, char>) {
    text += part;
  } else if constexpr (std::is_integral_v<T>) {
    text += std::to_string(part);
  } else if constexpr (std::is_floating_point_v<T>) {
    text += fmt::format("{}", part);
  } else {
    text += to_string(part);
  }
}

// One argument of str_cat(). It hides the argument's type, so that the code that joins the parts is compiled once, and
// not again for each of hundreds of messages. It only points to the argument.
class TextPart {
 public:
  explicit TextPart(const char* text) : value_(text), append_(&append_characters) {}
  template <class T>
  explicit TextPart(const T& value) : value_(static_cast<const void*>(&value)), append_(&append_value<T>) {}

  void append_to(std::string& text) const { append_(text, value_); }

 private:
  static void append_characters(std::string& text, const void* characters);
  template <class T>
  static void append_value(std::string& text, const void* value) {
    str_append(text, *static_cast<const T*>(value));
  }

  const void* value_;
  void (*append_)(std::string& text, const void* value);
};

std::string concatenate(std::initializer_list<TextPart> parts);

template <class... Parts>
std::string str_cat(const Parts&... parts) {
  return concatenate({TextPart(parts)...});
}

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& part : parts) {
    if (!first) text += separator;
    first = false;
    str_append(text, part);
  }
  return text;
}

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);  // Keeps empty parts.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// With "***" for the password of any database address in it.
std::string without_password(std::string_view text);

// In single quotes, with control characters escaped and very long text cut short: for messages.
std::string quote(std::string_view text);

// The whole text as a number, or nothing. Surrounding spaces and a leading '+' are allowed; NaN and infinity are not.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
std::optional<bool> parse_bool(std::string_view text);  // true, on, yes, 1 and their opposites, in any case.

// '*' matches any run of characters, '?' any one, and a backslash makes the next character literal.
bool glob_matches(std::string_view pattern, std::string_view text);

// Whether they are the same but for one letter that is added, lost, changed or swapped with the next.
bool is_one_slip_from(std::string_view word, std::string_view other);
// The candidate nearest in spelling, or "" if there are none.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);
// A fix for a misspelt word: "did you mean 'x'?" if one is close, else "use one of a, b, c".
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

// Control characters, which a terminal would obey, become "\xNN". Tabs and line ends stay.
std::string printable(std::string_view text);

bool is_utf8(std::string_view text);
std::string clean_utf8(std::string_view text);       // Each byte that is not UTF-8 becomes "\xNN".
std::string escape_xml(std::string_view text);       // Safe in XML and HTML, as content or as an attribute.
std::string escape_markdown(std::string_view text);  // Markdown shows it as it is, also inside a table cell.

}  // namespace tilecheck
