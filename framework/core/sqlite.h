// The little of SQLite that the history and the importers need. Values are always bound, never pasted into SQL.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace tilecheck {

inline constexpr std::string_view kSqliteMagic = "SQLite format 3";
inline constexpr std::int64_t kHistoryApplicationId = 0x5443484B;  // "TCHK"

// Whether these first bytes are those of a database that another program wrote.
bool starts_like_foreign_database(std::string_view start);

// A foreign database is never written or locked, and nothing that its schema defines is run.
enum class Access : std::uint8_t { kCreate, kExisting, kForeign };

// Every failure is an InputError that names the file.
class Database {
 public:
  Database(std::string path, Access access);

  const std::string& path() const { return path_; }
  void execute(const char* sql) const;

 private:
  friend class Statement;
  void require(int status) const;
  void distrust() const;

  std::string path_;
  Access access_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  // Parameters count from 1.
  void bind(int index, std::int64_t value);
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  void bind_bytes(int index, std::string_view bytes);
  void bind_null(int index);
  bool step();  // True while there is a row.

  bool is_null(int column) const;
  bool is_integer(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string text(int column) const;

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

}  // namespace tilecheck
