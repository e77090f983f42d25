#include "device/dimensions.h"

#include <tilecheck/error.h>
#include <tilecheck/tensor.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "core/elements.h"
#include "core/format.h"
#include "core/text.h"

namespace tilecheck {
namespace {

struct Operand {
  char sign;  // The operator before it.
  std::string_view text;
};

std::vector<Operand> operands_of(std::string_view formula) {
  std::vector<Operand> operands;
  for (char sign = '+';;) {
    const std::size_t end = formula.find_first_of("+-*/");
    operands.push_back({sign, trim(formula.substr(0, end))});
    if (end == std::string_view::npos) return operands;
    sign = formula[end];
    formula.remove_prefix(end + 1);
  }
}

bool is_dimension_name(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
  return !text.empty() && is_letter(text[0]) &&
         std::ranges::all_of(text, [&](unsigned char c) { return is_letter(c) || std::isdigit(c) != 0 || c == '.'; });
}

}  // namespace

std::vector<std::string> dimensions_used_by(std::string_view formula) {
  std::vector<std::string> names;
  for (const Operand& operand : operands_of(formula))
    if (is_dimension_name(operand.text)) names.emplace_back(operand.text);
  return names;
}

std::int64_t work_out_dimension(std::string_view formula, const std::map<std::string, std::int64_t>& known) {
  const auto refuse = [&](const std::string& why) {
    return InputError({.what = str_cat("expected a whole number from 0 to ", format_count(kMaxTensorElements),
                                       ", found ", quote(formula), why)});
  };
  if (formula.find(',') != std::string_view::npos) throw refuse("; only `check` takes a list");
  double sum = 0, term = 0;  // Exact for any size.
  for (const auto& [sign, text] : operands_of(formula.starts_with('+') ? formula.substr(1) : formula)) {
    const auto named = known.find(std::string(text));
    if (named == known.end() && is_dimension_name(text))
      throw refuse(str_cat("; no dimension ", quote(text), " is given"));
    const std::optional<std::int64_t> whole = named != known.end() ? named->second : parse_integer(text);
    if (!whole) throw refuse("");
    const auto value = static_cast<double>(*whole);
    if (sign == '+' || sign == '-') sum += std::exchange(term, sign == '+' ? value : -value);
    if (sign == '*') term *= value;
    if (sign == '/') term /= value;
  }
  sum += term;
  if (!(sum >= 0 && sum <= static_cast<double>(kMaxTensorElements) && sum == std::floor(sum)))
    throw refuse(parse_integer(formula) ? "" : str_cat(", which is ", sum));
  return static_cast<std::int64_t>(sum);
}

}  // namespace tilecheck
