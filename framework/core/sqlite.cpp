#include "core/sqlite.h"

#include <sqlite3.h>
#include <tilecheck/error.h>

#include "core/text.h"

namespace tilecheck {
namespace {

constexpr int kLockWaitSeconds = 120;
constexpr int kLongestForeignValue = 64 << 20;

std::string immutable_uri(const std::string& name) {
  return "file:" +
         replace_all(replace_all(replace_all(replace_all(name, "%", "%25"), "?", "%3F"), "#", "%23"), "//", "/") +
         "?immutable=1";
}

}  // namespace

bool starts_like_foreign_database(std::string_view start) {
  constexpr std::size_t kApplicationIdAt = 68;
  return start.starts_with(kSqliteMagic) && start.substr(std::min(start.size(), kApplicationIdAt), 4) != "TCHK";
}

Database::Database(std::string path, Access access)
    : path_(std::move(path)), access_(access), handle_(nullptr, sqlite3_close) {
  // "./" keeps a name such as ":memory:" or "file:x" an ordinary file.
  const std::string name = path_.starts_with('/') ? path_ : "./" + path_;
  const bool is_foreign = access == Access::kForeign;
  const int flags = is_foreign ? SQLITE_OPEN_READONLY | SQLITE_OPEN_URI
                               : SQLITE_OPEN_READWRITE | (access == Access::kCreate ? SQLITE_OPEN_CREATE : 0);
  sqlite3* handle = nullptr;
  const int status =
      sqlite3_open_v2((is_foreign ? immutable_uri(name) : name).c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  require(status);
  sqlite3_busy_timeout(handle, kLockWaitSeconds * 1000);
  if (is_foreign) distrust();
}

void Database::distrust() const {
  sqlite3* handle = handle_.get();
  require(sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  for (const int feature :
       {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER})
    require(sqlite3_db_config(handle, feature, 0, nullptr));
  require(sqlite3_drop_modules(handle, nullptr));
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, kLongestForeignValue);
  execute("PRAGMA cell_size_check = ON");
}

void Database::require(int status) const {
  if (status == SQLITE_OK) return;
  if (access_ == Access::kForeign)
    throw InputError({.where = path_,
                      .what = str_cat("is cut short or damaged: ", sqlite3_errmsg(handle_.get())),
                      .fix = "export or copy the file again"});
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

Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.require(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &handle, nullptr));
  handle_.reset(handle);
}

void Statement::bind(int index, std::int64_t value) {
  database_.require(sqlite3_bind_int64(handle_.get(), index, value));
}

void Statement::bind(int index, double value) { database_.require(sqlite3_bind_double(handle_.get(), index, value)); }

void Statement::bind_null(int index) { database_.require(sqlite3_bind_null(handle_.get(), index)); }

void Statement::bind(int index, std::string_view value) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT
  const sqlite3_destructor_type copy = SQLITE_TRANSIENT;
  database_.require(
      sqlite3_bind_text64(handle_.get(), index, value.empty() ? "" : value.data(), value.size(), copy, SQLITE_UTF8));
}

void Statement::bind_bytes(int index, std::string_view bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT
  database_.require(sqlite3_bind_blob64(handle_.get(), index, bytes.data(), bytes.size(), SQLITE_TRANSIENT));
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.require(status);
  return status == SQLITE_ROW;
}

bool Statement::is_integer(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_INTEGER; }
bool Statement::is_null(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL; }
std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }
double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {bytes, bytes + sqlite3_column_bytes(handle_.get(), column)};
}

}  // namespace tilecheck
