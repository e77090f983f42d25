// Finds a function's own name in its demangled signature.
#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.h"
#include "report/timeline/kernel_names.h"

namespace tilecheck {
namespace {

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

// The position of the first space outside all brackets. Inside parentheses, and right after one, '<' compares.
std::size_t end_of_first_word(std::string_view text) {
  int angles = 0, parentheses = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(') ++parentheses;
    if (letter == ')') --parentheses;
    if (parentheses > 0) continue;
    if (letter == '<' && at > 0 && is_name_letter(text[at - 1])) ++angles;
    if (letter == '>' && angles > 0) --angles;
    if (letter == ' ' && angles == 0) return at;
  }
  return std::string_view::npos;
}

// Without the '*' and '&' of a pointer or a reference, which may stand on either side of the space.
std::string_view without_declarators(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of("*& ")));
}

bool is_type_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 17> kWords = {
      "void",  "__global__", "static", "typename", "const", "volatile", "unsigned", "signed",  "char",
      "short", "int",        "long",   "bool",     "float", "double",   "auto",     "decltype"};
  return std::ranges::count(kWords, word.substr(0, word.find_last_not_of("*&") + 1)) > 0;
}

// Not the first word of a name such as "Memcpy HtoD".
bool is_part_of_return_type(std::string_view word, std::string_view rest) {
  if (is_type_keyword(word)) return true;
  const std::string_view next = rest.substr(0, rest.find(' '));
  const bool is_call = word.ends_with(')') && !word.starts_with('(') && !word.starts_with("decltype");
  if (is_call || word.ends_with(':') || next.empty() || !is_name_letter(next.front())) return false;
  if (next.starts_with("const") && is_type_keyword(next)) return rest.ends_with(')');
  const std::size_t bracket = next.find_first_of("<(");
  if (bracket == std::string_view::npos) return false;
  // A bare name such as "__half" is a type only before a template, as no other signature shows its return type.
  return word.find_first_of(":<(*&") != std::string_view::npos || (next[bracket] == '<' && rest.ends_with(')'));
}

std::string_view without_return_type(std::string_view text) {
  for (std::size_t end = end_of_first_word(text); end != std::string_view::npos; end = end_of_first_word(text)) {
    const std::string_view rest = without_declarators(text.substr(end));
    if (!is_part_of_return_type(text.substr(0, end), rest)) break;
    text = rest;
  }
  return text;
}

}  // namespace

std::string short_kernel_name(std::string_view name) {
  const std::string signature = replace_all(name, "(anonymous namespace)::", "");
  const std::string_view function = without_return_type(signature);
  std::string text(function.substr(0, function.find_first_of("<(")));
  for (const std::string_view noise : {"at::", "cuda::", "native::"}) {
    for (auto at = text.find(noise); at != std::string::npos; at = text.find(noise, at)) {
      const bool starts_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
      if (starts_word) {
        text.erase(at, noise.size());
      } else {
        ++at;
      }
    }
  }
  return text.empty() ? std::string(name) : text;
}

}  // namespace tilecheck
