#include "history/sqlite.h"

#include <sqlite3.h>
#include <tilecheck/error.h>

#include "core/text.h"

namespace tilecheck::history {
namespace {

constexpr int kLockWaitSeconds = 120;

}  // namespace

Database::Database(std::string path, bool create) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  // "./" keeps a name such as ":memory:" or "file:x" an ordinary file.
  const std::string name = path_.starts_with('/') ? path_ : "./" + path_;
  sqlite3* handle = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int status = sqlite3_open_v2(name.c_str(), &handle, flags, nullptr);
  handle_.reset(handle);
  require(status);
  sqlite3_busy_timeout(handle, kLockWaitSeconds * 1000);
}

void Database::require(int status) const {
  if (status == SQLITE_OK) return;
  if (status == SQLITE_BUSY)
    throw InputError(
        {.where = path_,
         .what = str_cat("another process has held its lock for ", kLockWaitSeconds, " s; nothing was stored"),
         .fix = "try again, or give each job a file of its own and merge them with `history add`"});
  if (status == SQLITE_NOTADB)
    throw InputError({.where = path_, .what = "is not a tilecheck history", .fix = "give --db another file"});
  throw InputError({.where = path_, .what = sqlite3_errmsg(handle_.get())});
}

void Database::execute(const char* sql) const { require(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr)); }
std::int64_t Database::last_row() const { return sqlite3_last_insert_rowid(handle_.get()); }
int Database::changed_rows() const { return sqlite3_changes(handle_.get()); }

Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.require(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &handle, nullptr));
  handle_.reset(handle);
}

void Statement::reset() { sqlite3_reset(handle_.get()); }

void Statement::bind(int index, std::int64_t value) {
  database_.require(sqlite3_bind_int64(handle_.get(), index, value));
}

void Statement::bind(int index, std::optional<double> value) {
  database_.require(value ? sqlite3_bind_double(handle_.get(), index, *value)
                          : sqlite3_bind_null(handle_.get(), index));
}

void Statement::bind(int index, std::string_view value) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT
  const sqlite3_destructor_type copy = SQLITE_TRANSIENT;
  database_.require(
      sqlite3_bind_text64(handle_.get(), index, value.empty() ? "" : value.data(), value.size(), copy, SQLITE_UTF8));
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.require(status);
  return status == SQLITE_ROW;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL; }
std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }
double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string Statement::text(int column) const {
  const unsigned char* bytes = sqlite3_column_text(handle_.get(), column);
  return {bytes, bytes + sqlite3_column_bytes(handle_.get(), column)};
}

Transaction::Transaction(const Database& database, Kind kind) : database_(database) {
  database.execute(kind == Kind::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  try {
    if (open_) database_.execute("ROLLBACK");
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): SQLite rolled back by itself, as on a full disk.
  }
}

void Transaction::commit() {
  database_.execute("COMMIT");
  open_ = false;
}

}  // namespace tilecheck::history
