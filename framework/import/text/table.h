// Another tool's CSV table, whose columns are found by their headings.
#pragma once

#include "core/text_file.h"
#include "import/text/scan.h"

namespace tilecheck {

// Whether a line near the start has all these headings, under any separator and quoting.
bool has_headings(const FileStart& file, const std::vector<std::string_view>& headings);

class HeadedTable {
 public:
  // The table starts at the first line that has `heading`. What comes before it is a title, or the tool's chatter.
  HeadedTable(const std::string& path, std::string_view heading);

  const std::vector<std::string>& headings() const { return headings_; }
  const std::vector<CsvRow>& rows() const { return rows_; }
  char separator() const { return separator_; }

  std::optional<std::size_t> column(std::string_view heading) const;
  // "" if there is no such column, or the row ends before it.
  std::string_view cell(const CsvRow& row, std::string_view heading) const;
  // These throw InputError, with the line and the column, unless the cell holds a number that is not negative.
  double number(const CsvRow& row, std::string_view heading) const;
  double number_in(std::string_view text, const CsvRow& row, std::string_view heading) const;
  std::int64_t count(const CsvRow& row, std::string_view heading) const;
  std::string where(const CsvRow& row) const;

 private:
  std::string path_;
  char separator_ = ',';
  std::vector<std::string> headings_;
  std::map<std::string, std::size_t> columns_;  // By heading, in lower case.
  std::vector<CsvRow> rows_;
};

}  // namespace tilecheck
