// Small values inside a trace, written as JSON or as Python literals. Profilers disagree on whether a number is quoted
// and on which keys exist, so unlike a Field, a Literal answers every question, if only with nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck::trace {

struct Literal {
  enum class Kind : std::uint8_t { kNone, kScalar, kList, kDictionary };

  Kind kind = Kind::kNone;
  std::string text;  // A string's contents, or a number or Boolean as text.
  std::string key;   // Under which a dictionary holds this value.
  std::vector<Literal> items;

  // A value of kind kNone if there is no such key.
  const Literal& operator[](std::string_view wanted) const;
  [[nodiscard]] bool has(std::string_view wanted) const { return (*this)[wanted].kind != Kind::kNone; }
  [[nodiscard]] std::optional<std::int64_t> whole() const;
  // The items of a list, or the value itself; empty unless all are whole numbers.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> wholes() const;
  // A scalar's text, or a list's items as `[1, 2]`.
  [[nodiscard]] std::string to_string() const;
};

// Empty if the text is not one literal, or nests deeper than 32 levels.
std::optional<Literal> parse_json_literal(std::string_view text);
std::optional<Literal> parse_python_literal(std::string_view text);

}  // namespace tilecheck::trace
