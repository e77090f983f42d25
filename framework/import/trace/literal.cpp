#include "import/trace/literal.h"

#include <algorithm>

#include "core/checked_simdjson.h"
#include "core/format.h"
#include "import/trace/tokens.h"

namespace tilecheck::trace {
namespace {

constexpr std::size_t kDeepestLiteral = 32;

Literal literal_from(simdjson::dom::element element) {
  using Type = simdjson::dom::element_type;
  switch (element.type()) {
    case Type::NULL_VALUE: return {};
    case Type::STRING: return {Literal::Kind::kScalar, std::string(element.get_string().value_unsafe())};
    case Type::DOUBLE: return {Literal::Kind::kScalar, format_exact(element.get_double().value_unsafe())};
    case Type::INT64: return {Literal::Kind::kScalar, std::to_string(element.get_int64().value_unsafe())};
    case Type::ARRAY: {
      Literal list{Literal::Kind::kList};
      const simdjson::dom::array items = element.get_array().value_unsafe();
      for (const simdjson::dom::element item : items) list.items.push_back(literal_from(item));
      return list;
    }
    case Type::OBJECT: {
      Literal dictionary{Literal::Kind::kDictionary};
      const simdjson::dom::object members = element.get_object().value_unsafe();
      for (const auto& [key, value] : members) dictionary.items.emplace_back(literal_from(value)).key = key;
      return dictionary;
    }
    default: return {Literal::Kind::kScalar, simdjson::minify(element)};
  }
}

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

std::optional<Literal> parse_json_literal(std::string_view text) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (text.empty() || parser.allocate(text.size(), kDeepestLiteral + 1) != simdjson::SUCCESS ||
      parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS)
    return std::nullopt;
  return literal_from(root);
}

}  // namespace tilecheck::trace
