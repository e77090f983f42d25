#include "check/rule.h"

#include <tilecheck/error.h>

#include <array>
#include <utility>

#include "check/sectioned_text.h"
#include "core/problem.h"
#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::size_t kLongestRule = 4096;

// Longer spellings come first.
constexpr std::array<std::pair<std::string_view, Comparison>, 9> kComparisons{{
    {"<=", Comparison::kAtMost},
    {">=", Comparison::kAtLeast},
    {"==", Comparison::kEqual},
    {"!=", Comparison::kNotEqual},
    {"\u2264", Comparison::kAtMost},
    {"\u2265", Comparison::kAtLeast},
    {"\u2260", Comparison::kNotEqual},
    {"<", Comparison::kLess},
    {">", Comparison::kGreater},
}};

// Undoes what word processors and web pages do to plain signs.
std::string with_plain_signs(std::string_view text) {
  std::string plain = replace_all(replace_all(text, "\u00a0", " "), "\u202f", " ");
  for (const char* mark : {"\u201c", "\u201d"}) plain = replace_all(plain, mark, "\"");
  return replace_all(plain, "\u2212", "-");
}

[[noreturn]] void fail(const Rule& rule, std::string what, std::string fix) {
  throw InputError({.where = quote(rule.text), .what = std::move(what), .fix = std::move(fix)});
}

Comparison take_comparison(const Rule& rule, std::string_view& rest) {
  for (const auto& [token, comparison] : kComparisons)
    if (take_token(rest, token)) return comparison;
  fail(rule, "expected a comparison after " + to_string(rule.query), "use one of <, <=, ==, !=, >=, >");
}

void take_base(Rule& rule, std::string_view& rest) {
  const auto require_factor = [&](const std::optional<Amount>& factor) {
    if (factor && factor->number >= 1000 && rule.limit_text.find(',') < rule.limit_text.find('('))
      fail(rule, "a comma groups thousands, which is not a likely factor", "write decimals with a point");
    if (!factor || !factor->unit.empty())
      fail(rule, "the baseline can be multiplied only by a plain number", "write, for example, baseline * 1.05");
    rule.factor = factor->number;
  };
  if (take_token(rest, "baseline")) {
    if (take_token(rest, "*")) require_factor(take_amount(rest));
    return;
  }
  rule.amount = take_amount(rest);
  if (!rule.amount)
    fail(rule, rule.limit_text.empty() ? "the limit is missing" : quote(rule.limit_text) + " is not a limit",
         "write a number such as 560 KiB, or baseline + 1%");
  if (std::string_view ahead = rest; take_token(ahead, "*") && take_token(ahead, "baseline")) {
    require_factor(std::exchange(rule.amount, std::nullopt));
    rest = ahead;
  }
}

void take_margins(Rule& rule, std::string_view& rest) {
  const auto margin = [&] {
    const auto found = take_margin(rest);
    if (!found) fail(rule, "expected a margin after the sign", "write one such as 1%, 4 KiB or max(2%, 30)");
    return *found;
  };
  while (!rule.band) {
    if (take_token(rest, "+-") || take_token(rest, "+/-") || take_token(rest, "\u00b1"))
      rule.band = margin();
    else if (take_token(rest, "+"))
      rule.offsets.push_back({1, margin()});
    else if (take_token(rest, "-"))
      rule.offsets.push_back({-1, margin()});
    else
      return;
  }
  if (rule.comparison != Comparison::kEqual && rule.comparison != Comparison::kNotEqual)
    fail(rule, "a two-sided margin needs == or !=", "use + or - alone with this comparison");
}

void parse_into(Rule& rule) {
  if (rule.text.size() > kLongestRule) fail(rule, str_cat("a rule holds at most ", kLongestRule, " characters"), "");
  std::string_view rest = rule.text;
  rule.query = take_query(rest);
  rule.comparison = take_comparison(rule, rest);
  rule.limit_text = trim(rest);
  take_base(rule, rest);
  take_margins(rule, rest);
  rest = trim(rest);
  if (!rest.empty() && rest != ";")
    fail(rule, "unexpected " + quote(rest),
         rest.starts_with(',') ? "write decimals with a point, and one rule to a line" : "write one rule to a line");
}

}  // namespace

Rule Rule::parse(std::string_view text, const std::string& where) {
  Rule rule{.text = std::string(without_comment(with_plain_signs(text))), .where = where};
  try {
    parse_into(rule);
  } catch (const InputError& error) {
    if (where.empty()) throw;
    throw InputError(inside(where, error.problem()));
  }
  return rule;
}

}  // namespace tilecheck
