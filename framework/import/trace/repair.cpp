#include "import/trace/repair.h"

#include <fmt/core.h>

#include "core/text.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

std::string_view after_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kJsonSpace), text.size()));
}

// Whether a quote with this text after it ends its string, or is a stray one inside it.
bool ends_string(std::string_view after) {
  after = after_space(after);
  if (after.empty()) return true;
  if (after.front() != ',') return std::string_view(":}]").find(after.front()) != std::string_view::npos;
  after = after_space(after.substr(1));
  return after.empty() || after.starts_with("true") || after.starts_with("false") || after.starts_with("null") ||
         std::string_view("\"{}[]-0123456789").find(after.front()) != std::string_view::npos;
}

// Copies the string that opens at `at`, and returns the position after it.
std::optional<std::size_t> repair_string(std::string_view text, std::size_t at, RepairedValue& value) {
  value.json += '"';
  for (++at; at < text.size(); ++at) {
    const char character = text[at];
    const bool is_control = static_cast<unsigned char>(character) < ' ';
    if (character == '"' && ends_string(text.substr(at + 1))) {
      value.json += '"';
      return at + 1;
    }
    if (character == '\\' && at + 1 < text.size() && (text[at + 1] == '"' || text[at + 1] == '\\')) {
      value.json += text.substr(at++, 2);
    } else if (character == '"' || is_control) {
      value.json += fmt::format("\\u{:04x}", static_cast<int>(character));
      value.had_unescaped_text = true;
    } else {
      value.json += character;
    }
  }
  return std::nullopt;
}

std::string replace_bad_bytes(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string clean;
  while (!text.empty()) {
    std::size_t length = 1;
    while (length <= 4 && !is_utf8(text.substr(0, length))) ++length;
    clean += length <= 4 ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length <= 4 ? length : 1);
  }
  return clean;
}

bool is_event_boundary(std::string_view after_brace) {
  after_brace = after_space(after_brace);
  if (!after_brace.starts_with(',')) return false;
  after_brace = after_space(after_brace.substr(1));
  return after_brace.starts_with('{') && after_space(after_brace.substr(1)).starts_with('"');
}

}  // namespace

std::optional<RepairedValue> repair_value(std::string_view text) {
  RepairedValue value;
  std::string closers;
  std::size_t at = 0;
  do {
    if (at == text.size()) return std::nullopt;
    const char character = text[at];
    if (character == '"') {
      const auto end = repair_string(text, at, value);
      if (!end) return std::nullopt;
      at = *end;
    } else if (character == '{' || character == '[' || !closers.empty()) {
      if (character == '{' || character == '[') closers += character == '{' ? '}' : ']';
      if (character == '}' || character == ']') {
        if (closers.back() != character) return RepairedValue{.length = at + 1};
        closers.pop_back();
      }
      value.json += text[at++];
    } else {
      at = text.find_first_of(",}] \t\r\n", 1);
      if (at == std::string_view::npos) return std::nullopt;
      value.json = text.substr(0, at);
    }
  } while (!closers.empty());

  value.length = at;
  std::string clean = replace_bad_bytes(value.json);
  value.had_bad_bytes = clean != value.json;
  value.json = std::move(clean);
  return value;
}

std::optional<std::size_t> first_event_boundary(std::string_view text) {
  for (auto at = text.find('}'); at != std::string_view::npos; at = text.find('}', at + 1)) {
    if (is_event_boundary(text.substr(at + 1))) return at + 1;
  }
  return std::nullopt;
}

std::optional<std::size_t> last_event_boundary(std::string_view text) {
  for (auto at = text.rfind('}'); at != std::string_view::npos && at > 0; at = text.rfind('}', at - 1)) {
    if (is_event_boundary(text.substr(at + 1))) return at + 1;
  }
  return std::nullopt;
}

}  // namespace tilecheck::trace
