#include "report/query.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "core/text.h"

namespace tilecheck {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_name_character(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '.'; }

class QueryParser {
 public:
  explicit QueryParser(std::string_view& text) : whole_(text), text_(text) {}

  Query parse() {
    Query query{.metric = name("a metric")};
    if (!accept('[')) return query;
    do {
      Filter filter{.key = to_lower(name("a filter, such as op=NAME"))};
      filter.is_negated = accept('!');
      if (!accept('=')) fail("expected '=' or '!=' after " + quote(filter.key));
      filter.value = accept('"') ? quoted_value() : bare_value(filter.key == "pattern" ? "()" : "[]");
      if (!filter.is_negated && query.filter(filter.key)) fail("the filter " + quote(filter.key) + " is given twice");
      query.filters.push_back(std::move(filter));
    } while (accept(','));
    if (!accept(']')) fail("expected ',' or ']' after a filter");
    return query;
  }

  [[noreturn]] void fail(std::string what) const {
    throw InputError({.where = quote(trim(whole_)),
                      .what = std::move(what),
                      .fix = "write a metric and optional filters, as in cycles.total[op=conv1]"});
  }

 private:
  void skip_spaces() { text_.remove_prefix(std::min(text_.size(), text_.find_first_not_of(" \t"))); }

  bool accept(char expected) {
    skip_spaces();
    if (!text_.starts_with(expected)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string take(std::size_t length) {
    std::string taken(text_.substr(0, length));
    text_.remove_prefix(length);
    return taken;
  }

  std::string name(const char* expected) {
    skip_spaces();
    if (text_.empty() || !is_letter(text_[0])) fail(str_cat("expected ", expected));
    return take(std::ranges::find_if_not(text_, is_name_character) - text_.begin());
  }

  std::string quoted_value() {
    std::string value;
    while (true) {
      const std::size_t close = text_.find('"');
      if (close == std::string_view::npos) fail("a quote is never closed");
      value += take(close);
      take(1);
      if (!text_.starts_with('"')) return value;
      value += take(1);
    }
  }

  // Within a pair of `brackets`, a comma does not end it.
  std::string bare_value(std::string_view brackets) {
    std::size_t end = 0;
    for (int depth = 0; end < text_.size() && (depth > 0 || (text_[end] != ',' && text_[end] != ']')); ++end)
      depth += text_[end] == brackets[0] ? 1 : text_[end] == brackets[1] ? -1 : 0;
    std::string value(trim(take(end)));
    if (value.empty()) fail("a filter has no value");
    return value;
  }

  std::string_view whole_;
  std::string_view& text_;
};

}  // namespace

std::optional<std::string> Query::filter(std::string_view key) const {
  for (const Filter& each : filters)
    if (each.key == key && !each.is_negated) return each.value;
  return std::nullopt;
}

std::vector<std::string> Query::exclusions(std::string_view key) const {
  std::vector<std::string> values;
  for (const Filter& each : filters)
    if (each.key == key && each.is_negated) values.push_back(each.value);
  return values;
}

bool Query::mentions(std::string_view key) const { return std::ranges::count(filters, key, &Filter::key) > 0; }

bool Query::admits(std::string_view key, const std::function<bool(const std::string&)>& matches) const {
  return std::ranges::all_of(
      filters, [&](const Filter& each) { return each.key != key || matches(each.value) != each.is_negated; });
}

bool is_metric_name(std::string_view name) {
  return !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_name_character);
}

Query take_query(std::string_view& text) { return QueryParser(text).parse(); }

Query parse_query(std::string_view text) {
  QueryParser parser(text);
  Query query = parser.parse();
  if (!trim(text).empty()) parser.fail("unexpected " + quote(trim(text)));
  return query;
}

std::string to_string(const Query& query) {
  std::vector<std::string> filters;
  for (const auto& [key, value, is_negated] : query.filters) {
    const bool plain = !value.empty() && value.find_first_of(",[]\"#") == std::string::npos && trim(value) == value;
    filters.push_back(key + (is_negated ? "!=" : "=") +
                      (plain ? value : "\"" + replace_all(value, "\"", "\"\"") + "\""));
  }
  return filters.empty() ? query.metric : query.metric + "[" + join(filters, ", ") + "]";
}

}  // namespace tilecheck
