#include "import/cuda/foreign_database.h"

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "import/text/scan.h"

namespace tilecheck {
namespace {

std::int64_t size_or_zero(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : static_cast<std::int64_t>(size);
}

}  // namespace

ForeignDatabase::ForeignDatabase(const std::string& path)
    : database_(path, Access::kForeign), bytes_(size_or_zero(path)) {
  Statement tables(database_, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')");
  while (tables.step()) tables_.insert(tables.text(0));
  require_whole();
}

void ForeignDatabase::require_whole() const {
  Statement page_size(database_, "PRAGMA page_size");
  if (!page_size.step() || bytes_ % std::max<std::int64_t>(page_size.integer(0), 1) != 0)
    refuse_cut_file(database_.path(), "the end of its last page");
  if (size_or_zero(database_.path() + "-wal") > 0 || size_or_zero(database_.path() + "-journal") > 0)
    throw InputError({database_.path(), "has a journal beside it, so some of its rows may not be in it yet",
                      "wait for its writer to finish, or export it again"});
}

void ForeignDatabase::scan(const std::string& table, const std::vector<std::string_view>& columns,
                           const std::function<void(const Statement& row)>& take) const {
  if (!has_table(table)) return;
  // This pragma leaves out computed columns.
  std::set<std::string, std::less<>> stored;
  Statement described(database_, str_cat("PRAGMA table_info(", table, ")").c_str());
  while (described.step()) stored.insert(described.text(1));
  std::vector<std::string> selected;
  for (const std::string_view column : columns) {
    const std::string_view name = until(column, "?");
    if (!stored.contains(name) && name == column)
      throw InputError({database_.path(), str_cat("its table ", table, " has no column ", quote(name)),
                        "use the file as the profiler wrote it"});
    selected.push_back(stored.contains(name) ? str_cat('[', name, ']') : "NULL");
  }
  Statement rows(database_, str_cat("SELECT ", join(selected, ", "), " FROM ", table).c_str());
  // Damaged pages can lead to the same rows again and again.
  for (std::int64_t count = 0; rows.step(); ++count) {
    if (count > bytes_) refuse_cut_file(database_.path(), "an end to the table " + table);
    take(rows);
  }
}

}  // namespace tilecheck
