#include "core/text_file.h"

#include <iconv.h>
#include <tilecheck/error.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "core/files.h"
#include "core/text.h"

namespace tilecheck {
namespace {

// Stops at a half character, as the start of a longer file may end in one, or at a surrogate with no partner.
std::string from_utf16(std::string_view bytes) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(::iconv_open("UTF-8", "UTF-16"), ::iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size(), out_left = text.size();
  ::iconv(converter.get(), &in, &in_left, &out, &out_left);
  text.resize(text.size() - out_left);
  // What is left is kept as a stray byte, so that a reader does not take a part of the file for all of it.
  return in_left == 0 ? text : text + '\xFF';
}

char guess_separator(std::string_view text) {
  char best = ',';
  std::pair<int, int> best_score{0, 0};
  for (const char separator : {';', '\t', '|', ','}) {  // A comma loses ties: it may be a decimal mark.
    std::map<int, int> lines_by_count;
    int count = 0;
    bool quoted = false;
    for (const char c : std::string(text.substr(0, 1U << 16U)) + "\n") {
      if (c == '"') quoted = !quoted;
      if (!quoted && c == separator) ++count;
      if (!quoted && c == '\n' && count > 0) ++lines_by_count[std::exchange(count, 0)];
    }
    for (const auto& [separators, lines] : lines_by_count) {
      if (std::pair(lines, separators) <= best_score) continue;
      best_score = {lines, separators};
      best = separator;
    }
  }
  return best;
}

// Reads the cell that starts the text, up to its separator or line end.
std::string take_cell(std::string_view& text, char separator, int& line, const std::string& origin) {
  std::string cell;
  const std::size_t start = text.find_first_not_of(' ');
  if (start != std::string_view::npos && text[start] == '"') {
    text.remove_prefix(start + 1);
    for (bool more = true; more;) {
      const std::size_t close = text.find('"');
      if (close == std::string_view::npos)
        throw InputError({.where = str_cat(origin, ":", line), .what = "a quote is never closed", .fix = "close it"});
      more = close + 1 < text.size() && text[close + 1] == '"';
      cell += text.substr(0, more ? close + 1 : close);
      text.remove_prefix(more ? close + 2 : close + 1);
    }
    line += static_cast<int>(std::ranges::count(cell, '\n'));
  }
  std::size_t end = 0;
  while (end < text.size() && text[end] != separator && text[end] != '\n') ++end;
  cell += text.substr(0, end);
  text.remove_prefix(end);
  return std::string(trim(cell));
}

}  // namespace

std::string normalise_text(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text = is_utf16 ? from_utf16(bytes) : std::string(bytes);
  while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();
  if (text.find('\r') == std::string::npos) return text;
  return replace_all(replace_all(replace_all(text, "\r\r\n", "\n"), "\r\n", "\n"), "\r", "\n");
}

void require_utf8(std::string_view text, const std::string& where) {
  if (is_utf8(text) && text.find('\0') == std::string_view::npos) return;
  throw InputError(
      {.where = where, .what = quote(trim(text)) + " is not UTF-8", .fix = "save the file in the UTF-8 encoding"});
}

void require_utf8_lines(std::string_view text, const std::string& origin) {
  if (is_utf8(text) && text.find('\0') == std::string_view::npos) return;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) require_utf8(line, str_cat(origin, ":", ++number));
}

std::string read_text_file(const std::string& path) { return normalise_text(read_file(path, kMaxTextFileBytes)); }

CsvTable parse_csv(std::string_view text, const std::string& origin) {
  require_utf8_lines(text, origin);
  CsvTable table;
  int line = 1;
  if (text.size() > 5 && equals_ignoring_case(text.substr(0, 4), "sep=") && text[5] == '\n') {
    table.separator = text[4];
    text.remove_prefix(6);
    ++line;
  } else {
    table.separator = guess_separator(text);
  }
  for (; !text.empty(); ++line) {
    CsvRow row{.line = line};
    for (bool more = true; more;) {
      row.cells.push_back(take_cell(text, table.separator, line, origin));
      more = text.starts_with(table.separator);
      if (!text.empty()) text.remove_prefix(1);
    }
    if (!std::ranges::all_of(row.cells, &std::string::empty)) table.rows.push_back(std::move(row));
  }
  return table;
}

std::string csv_cell(std::string_view text) {
  const bool formula = text.size() > 1 && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
  std::string cell = formula && !parse_number(text) ? str_cat("'", text) : std::string(text);
  if (cell.find_first_of(",\"\n\r") == std::string::npos) return cell;
  return "\"" + replace_all(cell, "\"", "\"\"") + "\"";
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : ",") + csv_cell(cell);
  return line + "\n";
}

}  // namespace tilecheck
