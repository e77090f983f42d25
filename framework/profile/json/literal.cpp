#include "profile/json/literal.h"

#include <algorithm>

#include "profile/json/tokens.h"

namespace tilecheck::profile {
namespace {

constexpr int kDeepestLiteral = 32;

class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : rest_(text) {}

  std::optional<Literal> whole_text() {
    auto literal = value(0);
    skip_space();
    return rest_.empty() ? std::move(literal) : std::nullopt;
  }

 private:
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kJsonSpace), rest_.size())); }

  bool take(char wanted) {
    skip_space();
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::optional<Literal> value(int depth) {
    if (depth > kDeepestLiteral) return std::nullopt;
    if (take('[')) return container(Literal::Kind::kList, ']', depth);
    if (take('(')) return container(Literal::Kind::kList, ')', depth);
    if (take('{')) return container(Literal::Kind::kDictionary, '}', depth);
    if (take('"')) return string('"');
    if (take('\'')) return string('\'');
    return atom();
  }

  std::optional<Literal> container(Literal::Kind kind, char closer, int depth) {
    Literal literal;
    literal.kind = kind;
    while (!take(closer)) {
      auto item = value(depth + 1);
      if (item && kind == Literal::Kind::kDictionary) {
        std::string key = std::move(item->text);
        item = take(':') ? value(depth + 1) : std::nullopt;
        if (item) item->key = std::move(key);
      }
      if (!item) return std::nullopt;
      literal.items.push_back(std::move(*item));
      if (!take(',') && !rest_.starts_with(closer)) return std::nullopt;
    }
    return literal;
  }

  std::optional<Literal> string(char quote) {
    std::string escaped;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == quote) {
        rest_.remove_prefix(at + 1);
        Literal literal;
        literal.kind = Literal::Kind::kString;
        bool had_unknown_escape = false;
        literal.text = unescape(escaped, had_unknown_escape);
        return literal;
      }
      if (rest_[at] == '\\' && at + 1 < rest_.size()) {
        ++at;
        if (rest_[at] != '\'') escaped += '\\';
      }
      escaped += rest_[at];
    }
    return std::nullopt;
  }

  std::optional<Literal> atom() {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(",:]}) \t\r\n"));
    rest_.remove_prefix(text.size());
    Literal literal;
    if (text == "None" || text == "null") return literal;
    constexpr std::array<std::string_view, 10> kWords = {"True", "False", "true", "false",    "inf",
                                                         "-inf", "nan",   "NaN",  "Infinity", "-Infinity"};
    if (!parse_finite(text) && std::ranges::find(kWords, text) == kWords.end()) return std::nullopt;
    literal.kind = Literal::Kind::kAtom;
    literal.text = text;
    return literal;
  }

  std::string_view rest_;
};

}  // namespace

const Literal& Literal::operator[](std::string_view wanted) const {
  static const Literal kAbsent;
  const auto found = std::ranges::find(items, wanted, &Literal::key);
  return found == items.end() ? kAbsent : *found;
}

std::optional<std::int64_t> Literal::whole() const { return parse_whole(text); }

std::optional<std::vector<std::int64_t>> Literal::wholes() const {
  if (const auto value = whole()) return std::vector{*value};
  if (kind != Kind::kList) return std::nullopt;
  std::vector<std::int64_t> values;
  for (const Literal& item : items) {
    const auto value = item.whole();
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

std::string Literal::to_string() const {
  if (kind != Kind::kList) return text;
  std::string list = "[";
  for (const Literal& item : items) list += (&item == items.data() ? "" : ", ") + item.to_string();
  return list + "]";
}

std::optional<Literal> parse_literal(std::string_view text) { return LiteralParser(text).whole_text(); }

}  // namespace tilecheck::profile
