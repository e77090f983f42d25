// The little of SQLite that the history needs. Values are always bound, never pasted into SQL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace tilecheck::history {

// Every failure is an InputError that names the file.
class Database {
 public:
  Database(std::string path, bool create);

  const std::string& path() const { return path_; }
  void execute(const char* sql) const;
  std::int64_t last_row() const;
  int changed_rows() const;

 private:
  friend class Statement;
  void require(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  // Starts again with these parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  bool step();  // True while there is a row.

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string text(int column) const;

 private:
  void reset();
  void bind(int index, std::int64_t value);
  void bind(int index, std::optional<double> value);
  void bind(int index, std::string_view value);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

// Rolls back unless committed. A writer takes the lock at once, waiting for others if it must.
class Transaction {
 public:
  enum class Kind : std::uint8_t { kRead, kWrite };
  Transaction(const Database& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();
  void commit();

 private:
  const Database& database_;
  bool open_ = true;
};

}  // namespace tilecheck::history
