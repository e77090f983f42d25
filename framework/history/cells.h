// Numbers and headers in tables that people and spreadsheets save.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text_file.h"

namespace tilecheck::history {

// Reads the numbers of one table, whose cells together show whether its decimal mark is a point or a comma.
class NumberStyle {
 public:
  explicit NumberStyle(const std::vector<std::string_view>& cells);

  // The number with a decimal point and no grouping. Throws InputError if it is none, or could be read two ways.
  std::string plain_text(std::string_view cell, const std::string& where) const;
  double value(std::string_view cell, const std::string& where) const;

 private:
  bool decimal_point_ = false;
  bool decimal_comma_ = false;
};

// A table's columns by name, whatever their order and letter case. Title rows above the header are passed over.
class Columns {
 public:
  // Nothing if no row names all of `required`. An entry such as "model|name" lists synonyms.
  static std::optional<Columns> find(const CsvTable& table, const std::vector<std::string>& required);

  const CsvRow& header() const { return *header_; }
  // The rows below the header, without comments and repeats of the header.
  const std::vector<const CsvRow*>& rows() const { return rows_; }
  std::optional<std::size_t> index(std::string_view names) const;
  std::vector<std::string_view> cells(std::size_t column) const;

 private:
  const CsvRow* header_ = nullptr;
  std::vector<const CsvRow*> rows_;
};

// Empty if the column is absent or the row is short.
std::string_view cell_at(const CsvRow& row, std::optional<std::size_t> column);

// Empty, or a usual mark for "no value", such as "N/A" or "-".
bool is_blank_value(std::string_view cell);

}  // namespace tilecheck::history
