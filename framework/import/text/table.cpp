#include "import/text/table.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostLinesBeforeTable = 200;

// "1,234.5" has thousands commas, and "0,25" from a spreadsheet has a decimal comma. Only a table that is not
// separated by commas can have come from such a spreadsheet.
std::optional<double> parse_cell_number(std::string_view text, char separator) {
  // Such a spreadsheet also writes three thousand as "3.000".
  const std::size_t point = text.find('.');
  const bool may_be_thousands = point > 0 && point <= 3 && text.size() == point + 4 && !text.starts_with('0');
  if (!contains(text, ",")) return separator == ';' && may_be_thousands ? std::nullopt : parse_number(text);
  const std::vector<std::string_view> groups = split(until(text, "."), ',');
  const bool is_grouped = !text.starts_with('0') && groups.front().size() <= 3 &&
                          std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
  if (!is_grouped) return parse_number(replace_all(text, ",", "."));
  const bool is_ambiguous = separator == ';' && groups.size() == 2 && !contains(text, ".");
  return is_ambiguous ? std::nullopt : parse_number(replace_all(text, ",", ""));
}

}  // namespace

bool has_headings(const FileStart& file, const std::vector<std::string_view>& headings) {
  if (file.is_json()) return false;
  std::vector<std::string_view> lines = split(file.text, '\n');
  lines.resize(std::min(lines.size(), kMostLinesBeforeTable));
  return std::ranges::any_of(lines, [&](std::string_view line) {
    const std::string lower = to_lower(line);
    const bool is_separated = line.find_first_of(",;\t") != std::string_view::npos;
    return is_separated &&
           std::ranges::all_of(headings, [&](auto heading) { return contains(lower, to_lower(heading)); });
  });
}

HeadedTable::HeadedTable(const std::string& path, std::string_view heading) : path_(path) {
  const TextFile file(path);
  const auto first = std::ranges::find_if(
      file.lines(), [&](std::string_view line) { return contains(to_lower(line), to_lower(heading)); });
  if (first == file.lines().end()) refuse_cut_file(path, "the column " + quote(heading));
  CsvTable table = parse_csv(file.text().substr(first->data() - file.text().data()), path);
  separator_ = table.separator;
  headings_ = std::move(table.rows.front().cells);
  for (std::size_t i = 0; i < headings_.size(); ++i) columns_.emplace(to_lower(headings_[i]), i);
  rows_.assign(std::make_move_iterator(table.rows.begin() + 1), std::make_move_iterator(table.rows.end()));
  for (CsvRow& row : rows_) row.line += static_cast<int>(first - file.lines().begin());
}

std::optional<std::size_t> HeadedTable::column(std::string_view heading) const {
  const auto found = columns_.find(to_lower(heading));
  return found == columns_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view HeadedTable::cell(const CsvRow& row, std::string_view heading) const {
  const auto index = column(heading);
  return index && *index < row.cells.size() ? row.cells[*index] : std::string_view();
}

double HeadedTable::number(const CsvRow& row, std::string_view heading) const {
  return number_in(cell(row, heading), row, heading);
}

double HeadedTable::number_in(std::string_view text, const CsvRow& row, std::string_view heading) const {
  const auto number = parse_cell_number(text, separator_);
  if (!number && separator_ == ';' && text.find_first_not_of("0123456789.,") == std::string_view::npos && !text.empty())
    throw InputError({where(row), str_cat(quote(text), " for ", quote(heading), " may have decimals or thousands"),
                      "save the table without thousands separators, or with commas between its cells"});
  if (!number || *number < 0)
    throw InputError({where(row), str_cat("expected a number for ", quote(heading), ", found ", quote(text)),
                      "use the file as the tool wrote it, and check that it is whole"});
  return *number;
}

std::int64_t HeadedTable::count(const CsvRow& row, std::string_view heading) const {
  return require_count(number(row, heading), where(row), quote(heading));
}

std::string HeadedTable::where(const CsvRow& row) const { return str_cat(path_, ":", row.line); }

}  // namespace tilecheck
