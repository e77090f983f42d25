#include "history/store/connection.h"

#include <tilecheck/error.h>

#include "core/text.h"

namespace tilecheck::history {

void Connection::execute(const std::string& sql, const SqlValues& values) {
  query(sql, values, [](const Row& /*row*/) {});
}

std::int64_t Connection::integer(const std::string& sql, const SqlValues& values) {
  std::int64_t value = 0;
  query(sql, values, [&](const Row& row) { value = row.integer(0); });
  return value;
}

Transaction::~Transaction() {
  try {
    if (is_open_) connection_.execute("ROLLBACK");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full disk or a lost connection has rolled it back.
  }
}

void Transaction::commit() {
  connection_.execute("COMMIT");
  is_open_ = false;
}

// The writer numbers rows and keeps series unique itself, as it is the only one.
TableStatements table_statements(const std::string& blob_type) {
  return {
      .snapshots = "CREATE TABLE snapshots (id BIGINT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, json TEXT NOT NULL)",
      .reports = str_cat("CREATE TABLE reports (id BIGINT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, ",
                         "size BIGINT NOT NULL, deflated_cbor ", blob_type, " NOT NULL)"),
      .runs =
          "CREATE TABLE runs (id BIGINT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, microseconds BIGINT NOT NULL, "
          "commit_id TEXT NOT NULL, branch TEXT NOT NULL, source TEXT NOT NULL, versions TEXT NOT NULL, "
          "snapshot BIGINT, dropped BIGINT NOT NULL DEFAULT 0, report BIGINT)",
      .series =
          "CREATE TABLE series (id BIGINT PRIMARY KEY, model TEXT NOT NULL, device TEXT NOT NULL, "
          "config TEXT NOT NULL, tags TEXT NOT NULL, metric TEXT NOT NULL, unit TEXT NOT NULL, "
          "figures TEXT NOT NULL, better TEXT, exact BIGINT, minor BIGINT NOT NULL)",
      .points =
          "CREATE TABLE points (run BIGINT NOT NULL, series BIGINT NOT NULL, value DOUBLE PRECISION, "
          "marks INTEGER NOT NULL DEFAULT 0, failure TEXT, PRIMARY KEY (run, series))"};
}

void refuse_absent_history(const std::string& name) {
  throw InputError({.where = name, .what = "there is no such history", .fix = "make it with `tilecheck history add`"});
}

void require_known_version(std::int64_t version, const std::string& name) {
  if (version < 1 || version > kSchemaVersion)
    throw InputError(
        {.where = name,
         .what = str_cat("is a history of version ", version, "; this tilecheck reads up to version ", kSchemaVersion),
         .fix = "upgrade tilecheck"});
}

}  // namespace tilecheck::history
