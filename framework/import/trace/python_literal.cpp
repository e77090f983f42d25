// Python's literals are respelt as JSON, which simdjson then parses. Nothing is evaluated.
#include <algorithm>
#include <array>

#include "import/trace/literal.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

// Moves the string that starts `text` to `json`. False if it never ends.
bool respell_string(std::string_view& text, std::string& json) {
  constexpr std::string_view kSharedEscapes = "\"\\bfnrtu";
  json += '"';
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text.front()) {
      text.remove_prefix(at + 1);
      json += '"';
      return true;
    }
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (text[at] == '\\' && next == '\'') {
      json += text[++at];
    } else if (text[at] == '\\' && kSharedEscapes.find(next) != std::string_view::npos) {
      json += text.substr(at++, 2);
    } else {
      if (text[at] == '\\' || text[at] == '"') json += '\\';
      json += text[at];
    }
  }
  return false;
}

// A number or a Boolean becomes a string, so that it stays as it was written. False for any other word.
bool respell_word(std::string_view& text, std::string& json) {
  constexpr std::array<std::string_view, 10> kWords = {"True", "False", "true", "false",    "inf",
                                                       "-inf", "nan",   "NaN",  "Infinity", "-Infinity"};
  const std::string_view word = text.substr(0, text.find_first_of(",:]}) \t\r\n"));
  text.remove_prefix(word.size());
  if (word == "None" || word == "null") {
    json += "null";
    return true;
  }
  json.append("\"").append(word).append("\"");
  return parse_finite(word) || std::ranges::count(kWords, word) > 0;
}

// Tuples become lists, and lose the comma that may end them.
void respell_sign(char sign, std::string& json) {
  const bool closes = sign == ')' || sign == ']' || sign == '}';
  if (closes && json.ends_with(',')) json.pop_back();
  if (sign == '(' || sign == ')')
    json += closes ? ']' : '[';
  else if (kJsonSpace.find(sign) == std::string_view::npos)
    json += sign;
}

}  // namespace

std::optional<Literal> parse_python_literal(std::string_view text) {
  constexpr std::string_view kSigns = "()[]{},: \t\r\n";
  std::string json;
  while (!text.empty()) {
    if (kSigns.find(text.front()) != std::string_view::npos) {
      respell_sign(text.front(), json);
      text.remove_prefix(1);
      continue;
    }
    const bool is_string = text.front() == '\'' || text.front() == '"';
    if (!(is_string ? respell_string(text, json) : respell_word(text, json))) return std::nullopt;
  }
  return parse_json_literal(json);
}

}  // namespace tilecheck::trace
