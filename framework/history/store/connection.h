// What the store needs of a database. SQLite and PostgreSQL each provide it, and both run the same SQL.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace tilecheck::history {

// Version 1 kept the points by series, so a night's results touched every part of the file. It kept no reports.
inline constexpr std::int64_t kSchemaVersion = 2;
inline constexpr std::int64_t kNoTables = 0;
inline constexpr int kLockWaitSeconds = 120;

struct Blob {
  std::string bytes;
};
using Null = std::monostate;
using SqlValue = std::variant<Null, std::int64_t, double, std::string, Blob>;
using SqlValues = std::vector<SqlValue>;

// A null reads as zero, or as empty text.
class Row {
 public:
  virtual ~Row() = default;
  virtual bool is_null(int column) const = 0;
  virtual std::int64_t integer(int column) const = 0;
  virtual double real(int column) const = 0;
  virtual std::string text(int column) const = 0;  // A blob's bytes too.
};

using RowVisitor = std::function<void(const Row&)>;

class Connection {
 public:
  virtual ~Connection() = default;
  virtual const std::string& name() const = 0;  // For messages. It holds no password.

  // Starts a transaction that sees one state and writes nothing. Returns the version of the tables.
  virtual std::int64_t begin_reading() = 0;
  // Starts the only writing transaction, waiting for any other. Makes the tables, or brings them up to date.
  virtual void begin_writing() = 0;

  // Each '?' takes one of `values`. Rows are passed on as they come, so `visit` must not use this connection.
  virtual void query(const std::string& sql, const SqlValues& values, const RowVisitor& visit) = 0;

  void execute(const std::string& sql, const SqlValues& values = {});
  std::int64_t integer(const std::string& sql, const SqlValues& values = {});  // Zero if there is no row.
};

enum class IfAbsent : std::uint8_t { kFail, kCreate };

std::unique_ptr<Connection> open_sqlite(const std::string& path, IfAbsent if_absent);
std::unique_ptr<Connection> connect_to_postgres(const std::string& address);

// Ends the transaction that is begun after it was made, by rolling it back unless it was committed.
class Transaction {
 public:
  explicit Transaction(Connection& connection) : connection_(connection) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();
  void commit();

 private:
  Connection& connection_;
  bool is_open_ = true;
};

// The statements that make each table, for a database with this type of blob.
struct TableStatements {
  std::string snapshots, reports, runs, series, points;
};
TableStatements table_statements(const std::string& blob_type);

[[noreturn]] void refuse_absent_history(const std::string& name);
void require_known_version(std::int64_t version, const std::string& name);

}  // namespace tilecheck::history
