#include "core/text_file.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/files.h"
#include "core/text.h"

namespace tilecheck {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::uint32_t kLead[] = {0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[extra] | (code >> (6 * extra)));
  for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    const auto first = static_cast<unsigned char>(bytes[at]), second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first * 256U + second : second * 256U + first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if (code >= 0xD800 && code < 0xDC00 && at + 3 < bytes.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code - 0xD800) << 10U) + (unit(at) - 0xDC00);
    }
    append_utf8(text, code >= 0xD800 && code < 0xE000 ? 0xFFFD : code);
  }
  return text;
}

std::string to_utf8(std::string_view bytes) {
  const bool long_enough = bytes.size() >= 4;
  if (bytes.starts_with("\xFF\xFE") || (long_enough && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
    return from_utf16(bytes, false);
  if (bytes.starts_with("\xFE\xFF") || (long_enough && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
    return from_utf16(bytes, true);
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  for (const std::string_view line : split(bytes, '\n')) {  // Line by line: logs mix encodings.
    if (is_utf8(line)) {
      text += line;
    } else {
      for (const char byte : line) append_utf8(text, static_cast<unsigned char>(byte));
    }
    text += '\n';
  }
  text.pop_back();
  return text;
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
  std::string text = to_utf8(bytes);
  while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();
  if (text.find('\r') == std::string::npos) return text;
  return replace_all(replace_all(replace_all(text, "\r\r\n", "\n"), "\r\n", "\n"), "\r", "\n");
}

std::string read_text_file(const std::string& path) { return normalise_text(read_file(path, kMaxTextFileBytes)); }

CsvTable parse_csv(std::string_view text, const std::string& origin) {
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
