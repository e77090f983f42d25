#include "history/cells.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "core/text.h"
#include "history/pattern.h"

namespace tilecheck::history {
namespace {

// Without the spaces and apostrophes that group digits, and with an ASCII minus.
std::string without_decoration(std::string_view cell) {
  std::string text(trim(cell));
  if (text.find_first_not_of("0123456789.,") == std::string::npos) return text;
  text = replace_all(text, "\u2212", "-");
  for (const char* space : {"\u00a0", "\u202f", "\u2009", "\u2019", "'"}) text = replace_all(text, space, " ");
  static const Pattern grouped(R"(^ *[-+]?\d{1,3}( \d{3})+([.,]\d+)? *$)", "the number pattern");
  return grouped.search(text) ? replace_all(text, " ", "") : std::string(trim(text));
}

std::optional<std::string> read_with(const std::string& text, char decimal_mark) {
  static const Pattern comma_groups(R"(^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$)", "the number pattern");
  static const Pattern point_groups(R"(^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$)", "the number pattern");
  const char group_mark = decimal_mark == '.' ? ',' : '.';
  std::string plain = text;
  if (text.find(group_mark) != std::string::npos) {
    if (!(group_mark == ',' ? comma_groups : point_groups).search(text)) return std::nullopt;
    std::erase(plain, group_mark);
  }
  std::ranges::replace(plain, decimal_mark, '.');
  return parse_number(plain) ? std::optional(plain) : std::nullopt;
}

// Not a comment, the end of a Markdown code block, or a spreadsheet's closing sum.
bool is_data(const CsvRow& row, bool last) {
  const std::string& first = row.cells.front();
  const bool is_sum = last && equals_ignoring_case(first, "total") && std::ranges::count(row.cells, "") > 0;
  return !first.starts_with('#') && !first.starts_with("```") && !is_sum;
}

std::string column_key(std::string_view name) {
  std::string key = to_lower(trim(replace_all(name, "\u00a0", " ")));
  std::ranges::replace(key, ' ', '_');
  return key;
}

}  // namespace

NumberStyle::NumberStyle(const std::vector<std::string_view>& cells) {
  if (std::ranges::none_of(cells, [](std::string_view cell) { return cell.find(',') != std::string_view::npos; }))
    return;
  for (const std::string_view cell : cells) {
    const std::string text = without_decoration(cell);
    const bool point = read_with(text, '.').has_value();
    const bool comma = read_with(text, ',').has_value();
    decimal_point_ |= point && !comma;
    decimal_comma_ |= comma && !point;
  }
}

std::string NumberStyle::plain_text(std::string_view cell, const std::string& where) const {
  const std::string text = without_decoration(cell);
  const bool has_comma = text.find(',') != std::string::npos;
  const auto point = read_with(text, '.');
  if (point && !has_comma && !decimal_comma_) return *point;
  const auto comma = read_with(text, ',');
  if (!point && !comma)
    throw InputError(
        {.where = where, .what = quote(cell) + " is not a finite number", .fix = "write one such as 10.24"});
  if (!point || !comma || point == comma) return point ? *point : *comma;
  if (decimal_point_ != decimal_comma_) return decimal_point_ ? *point : *comma;
  throw InputError({.where = where,
                    .what = quote(cell) + " could mean " + *point + " or " + *comma,
                    .fix = "write numbers with a decimal point and no thousands separator"});
}

double NumberStyle::value(std::string_view cell, const std::string& where) const {
  return *parse_number(plain_text(cell, where));
}

std::optional<Columns> Columns::find(const CsvTable& table, const std::vector<std::string>& required) {
  constexpr std::size_t kMostTitleRows = 50;
  for (std::size_t at = 0; at < std::min(table.rows.size(), kMostTitleRows); ++at) {
    Columns columns;
    columns.header_ = &table.rows[at];
    if (!std::ranges::all_of(required, [&](const std::string& names) { return columns.index(names).has_value(); }))
      continue;
    for (++at; at < table.rows.size(); ++at) {
      const CsvRow& row = table.rows[at];
      if (row.cells != columns.header_->cells && is_data(row, at + 1 == table.rows.size()))
        columns.rows_.push_back(&row);
    }
    return columns;
  }
  return std::nullopt;
}

std::optional<std::size_t> Columns::index(std::string_view names) const {
  for (const std::string_view name : split(names, '|'))
    for (std::size_t i = 0; i < header_->cells.size(); ++i)
      if (column_key(header_->cells[i]) == name) return i;
  return std::nullopt;
}

std::vector<std::string_view> Columns::cells(std::size_t column) const {
  std::vector<std::string_view> result;
  for (const CsvRow* row : rows_) result.push_back(cell_at(*row, column));
  return result;
}

std::string_view cell_at(const CsvRow& row, std::optional<std::size_t> column) {
  return column && *column < row.cells.size() ? std::string_view(row.cells[*column]) : std::string_view();
}

bool is_blank_value(std::string_view cell) {
  const auto marks = {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "null", "none"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return equals_ignoring_case(cell, mark); });
}

}  // namespace tilecheck::history
