// Text and CSV as people really save them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilecheck {

inline constexpr std::int64_t kMaxTextFileBytes = std::int64_t{1} << 30;

// UTF-8 with "\n" line ends, from UTF-8 or UTF-16 (with or without a byte-order mark) and any line ends. Bytes that
// are not UTF-8 are read as Latin-1. A final Ctrl-Z is dropped.
std::string normalise_text(std::string_view bytes);
std::string read_text_file(const std::string& path);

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
