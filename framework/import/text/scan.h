// Picks the parts out of other tools' lines of text.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/name_table.h"
#include "import/importer.h"

namespace tilecheck {

bool contains(std::string_view text, std::string_view part);
// What follows the first `marker`, or nothing if there is none.
std::optional<std::string_view> after(std::string_view text, std::string_view marker);
// Up to the first of any of `ends`, or all of it.
std::string_view until(std::string_view text, std::string_view ends);
// What lies between the first `start` and the next `end`, or "".
std::string_view between(std::string_view text, std::string_view start, std::string_view end);
// The number that comes next after `marker` and any spaces.
std::optional<double> number_after(std::string_view text, std::string_view marker);
// The number that ends just before `marker`, as in "64 registers".
std::optional<double> number_before(std::string_view text, std::string_view marker);

std::vector<std::string_view> words_in(std::string_view text);

// A count or a size. Throws InputError at `where` if it is absent, negative or beyond any real one.
std::int64_t require_count(std::optional<double> number, const std::string& where, std::string_view what);

// A text file's lines, however it was saved.
class TextFile {
 public:
  explicit TextFile(const std::string& path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  const std::vector<std::string_view>& lines() const { return lines_; }
  std::string where(std::size_t line_index) const;  // "log.txt:12"

 private:
  std::string path_, text_;
  std::vector<std::string_view> lines_;
};

[[noreturn]] void refuse_cut_file(const std::string& where, std::string_view lacking);

// Gives "name", then "name #2", and so on.
class UniqueNames {
 public:
  std::string take(std::string_view wanted);

 private:
  std::deque<std::string> names_;
  NameTable<int> uses_;
};

}  // namespace tilecheck
