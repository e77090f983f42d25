// A history in one SQLite file. The default rollback journal keeps it one file, which jobs can copy or cache.
#include <tilecheck/error.h>

#include "core/files.h"
#include "core/sqlite.h"
#include "core/text.h"
#include "history/store/connection.h"

namespace tilecheck::history {
namespace {

class SqliteRow : public Row {
 public:
  explicit SqliteRow(const Statement& statement) : statement_(statement) {}
  bool is_null(int column) const override { return statement_.is_null(column); }
  std::int64_t integer(int column) const override { return statement_.integer(column); }
  double real(int column) const override { return statement_.real(column); }
  std::string text(int column) const override { return statement_.text(column); }

 private:
  const Statement& statement_;
};

struct SqliteBinder {
  Statement& statement;
  int index = 0;

  void operator()(Null /*value*/) { statement.bind_null(++index); }
  void operator()(const Blob& value) { statement.bind_bytes(++index, value.bytes); }
  void operator()(const auto& value) { statement.bind(++index, value); }
};

class SqliteConnection : public Connection {
 public:
  SqliteConnection(const std::string& path, Access access) : database_(path, access) {}

  const std::string& name() const override { return database_.path(); }

  std::int64_t begin_reading() override {
    execute("BEGIN");
    return version();
  }

  void begin_writing() override {
    // A spill would take the exclusive lock while another history is still open: two that merge into each other would
    // then wait for ever.
    execute("PRAGMA cache_spill = OFF");
    execute("BEGIN IMMEDIATE");
    const std::int64_t found = version();
    if (found == kSchemaVersion) return;
    if (found == kNoTables)
      make_tables();
    else
      migrate_version_1();
    execute(str_cat("PRAGMA user_version = ", kSchemaVersion));
  }

  void query(const std::string& sql, const SqlValues& values, const RowVisitor& visit) override {
    Statement statement(database_, sql.c_str());
    SqliteBinder binder{statement};
    for (const SqlValue& value : values) std::visit(binder, value);
    const SqliteRow row(statement);
    while (statement.step()) visit(row);
  }

 private:
  std::int64_t version() {
    if (integer("SELECT count(*) FROM sqlite_master") == 0) return kNoTables;
    if (integer("PRAGMA application_id") != kHistoryApplicationId)
      throw InputError(
          {.where = name(), .what = "is a database, but not a tilecheck history", .fix = "use another file"});
    const std::int64_t found = integer("PRAGMA user_version");
    require_known_version(found, name());
    return found;
  }

  void make_tables() {
    for (const std::string& statement : {tables_.snapshots, tables_.reports, tables_.runs, tables_.series})
      execute(statement);
    execute(tables_.points + " WITHOUT ROWID");
    execute("CREATE INDEX series_by_model ON series (model)");
    execute(str_cat("PRAGMA application_id = ", kHistoryApplicationId));
  }

  void migrate_version_1() {
    execute(tables_.reports);
    execute("ALTER TABLE runs ADD COLUMN report BIGINT");
    execute("ALTER TABLE points RENAME TO points_by_series");
    execute(tables_.points + " WITHOUT ROWID");
    execute("INSERT INTO points SELECT run, series, value, marks, failure FROM points_by_series ORDER BY run, series");
    execute("DROP TABLE points_by_series");
  }

  Database database_;
  TableStatements tables_ = table_statements("BLOB");
};

}  // namespace

std::unique_ptr<Connection> open_sqlite(const std::string& path, IfAbsent if_absent) {
  if (if_absent == IfAbsent::kCreate)
    make_folders(parent_folder(path));
  else if (!file_exists(path))
    refuse_absent_history(path);
  return std::make_unique<SqliteConnection>(path, if_absent == IfAbsent::kCreate ? Access::kCreate : Access::kExisting);
}

}  // namespace tilecheck::history
