// Text and CSV as people really save them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

inline constexpr std::int64_t kMaxTextFileBytes = std::int64_t{1} << 30;

// Gives "\n" line ends and drops a byte-order mark and a final Ctrl-Z. Text with UTF-16's mark becomes UTF-8. No other
// encoding is guessed: stray bytes stay, and are harmless in a comment. Check names and values with require_utf8().
std::string normalise_text(std::string_view bytes);
std::string read_text_file(const std::string& path);

// These throw InputError at `where`, or at the first line that is at fault.
void require_utf8(std::string_view text, const std::string& where);
void require_utf8_lines(std::string_view text, const std::string& origin);

struct CsvRow {
  int line = 0;  // Where the row starts, from 1.
  std::vector<std::string> cells;
};

struct CsvTable {
  char separator = ',';
  std::vector<CsvRow> rows;
};

// Reads normalised text. The separator (comma, semicolon, tab or bar) is the one that a "sep=" line names, or else the
// one that splits the most lines alike. Rows with no content are dropped, and so are spaces round a cell.
CsvTable parse_csv(std::string_view text, const std::string& origin);

// One cell, quoted if it needs to be. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(std::string_view text);
std::string csv_line(const std::vector<std::string>& cells);  // With its "\n".

}  // namespace tilecheck
