// A history on a PostgreSQL server. No setting, lock or statement outlives its transaction.
#include <tilecheck/error.h>

#include <array>
#include <bit>

#include "core/environment.h"
#include "core/sqlite.h"
#include "core/text.h"
#include "history/store/connection.h"
#include "history/store/libpq.h"
#include "history/store/rows.h"

namespace tilecheck::history {
namespace {

constexpr int kTextFormat = 0, kBinaryFormat = 1;
constexpr const char* kConnectSeconds = "30";

using PostgresResult = std::unique_ptr<PGresult, void (*)(PGresult*)>;

// The one row of a result, in the binary format: numbers are big-endian, and none of ours is both short and negative.
class PostgresRow : public Row {
 public:
  explicit PostgresRow(const PGresult* result) : result_(result) {}
  bool is_null(int column) const override { return pq_.PQgetisnull(result_, 0, column) != 0; }
  std::int64_t integer(int column) const override { return std::bit_cast<std::int64_t>(bits(column)); }
  double real(int column) const override { return std::bit_cast<double>(bits(column)); }
  std::string text(int column) const override { return std::string(bytes(column)); }

 private:
  std::string_view bytes(int column) const {
    return {pq_.PQgetvalue(result_, 0, column), static_cast<std::size_t>(pq_.PQgetlength(result_, 0, column))};
  }

  std::uint64_t bits(int column) const {
    std::uint64_t value = 0;
    for (const char byte : bytes(column)) value = (value << 8) | static_cast<unsigned char>(byte);
    return value;
  }

  const Libpq& pq_ = libpq();
  const PGresult* result_;
};

// Values as libpq takes them. It points into itself and into the values.
class PostgresParameters {
 public:
  explicit PostgresParameters(const SqlValues& values) {
    texts_.reserve(values.size());
    for (const SqlValue& value : values) std::visit([&](const auto& each) { add(each); }, value);
  }

  std::vector<const char*> pointers;
  std::vector<int> lengths, formats;

 private:
  void add(Null /*value*/) { point_to(nullptr, 0, kTextFormat); }
  void add(const Blob& value) { point_to(value.bytes.data(), value.bytes.size(), kBinaryFormat); }
  void add(const auto& value) { point_to(texts_.emplace_back(storable(str_cat(value))).c_str(), 0, kTextFormat); }

  void point_to(const char* bytes, std::size_t length, int format) {
    pointers.push_back(bytes);
    lengths.push_back(static_cast<int>(length));
    formats.push_back(format);
  }

  std::vector<std::string> texts_;
};

std::string with_numbered_parameters(std::string_view sql) {
  std::string numbered;
  int count = 0;
  for (const char c : sql) {
    if (c == '?')
      numbered += "$" + std::to_string(++count);
    else
      numbered += c;
  }
  return numbered;
}

std::string in_one_line(const char* message) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(trim(message), '\n')) lines.push_back(trim(line));
  return join(lines, " ");
}

// By SQLSTATE, for the errors that are the user's to put right.
std::string fix_for(std::string_view state) {
  if (state == "42501" || state == "25006")
    return "`add` and `accept` need a role that may write the history's tables, and the rest one that may read them";
  if (state == "42P07") return "give the history a database or a schema of its own";
  if (state == "55P03") return str_cat("another job has been writing for ", kLockWaitSeconds, " s; try again");
  return "";
}

class PostgresConnection : public Connection {
 public:
  explicit PostgresConnection(const std::string& address) : name_(without_password(address)) {
    // libpq's own complaint would quote the part that is wrong, which may be the password.
    PQconninfoOption* parsed = pq_.PQconninfoParse(address.c_str(), nullptr);
    if (parsed == nullptr)
      throw InputError({.where = name_,
                        .what = "is not a PostgreSQL URI",
                        .fix = "check the names of its parameters, and write % and & in values as %25 and %26"});
    pq_.PQconninfoFree(parsed);

    // The address overrides what comes before it.
    const bool has_timeout = !environment("PGCONNECT_TIMEOUT").empty();
    const std::array<const char*, 5> keys{"connect_timeout", "fallback_application_name", "dbname", "client_encoding"};
    const std::array<const char*, 5> values{has_timeout ? "" : kConnectSeconds, "tilecheck", address.c_str(), "UTF8"};
    handle_.reset(pq_.PQconnectdbParams(keys.data(), values.data(), 1));
    if (pq_.PQstatus(handle_.get()) != CONNECTION_OK)
      throw DeviceError({.where = name_,
                         .what = in_one_line(pq_.PQerrorMessage(handle_.get())),
                         .fix = "check the address and the server; a password may be in PGPASSWORD or ~/.pgpass"});
    pq_.PQsetNoticeProcessor(handle_.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  }

  const std::string& name() const override { return name_; }

  std::int64_t begin_reading() override {
    execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    use_indexes();
    const std::int64_t found = version();
    if (found == kNoTables) refuse_absent_history(name_);
    return found;
  }

  void begin_writing() override {
    // At this level each statement sees what the last holder of the lock stored.
    execute("BEGIN ISOLATION LEVEL READ COMMITTED");
    use_indexes();
    // A job whose machine vanished must not keep the lock, and a run that was acknowledged must be on disk.
    execute(
        "SELECT set_config('lock_timeout', ?, true), set_config('idle_in_transaction_session_timeout', ?, true), "
        "CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END",
        {str_cat(kLockWaitSeconds, "s"), str_cat(kLockWaitSeconds, "s")});
    execute("SELECT pg_advisory_xact_lock(?, hashtext(coalesce(current_schema(), '')))", {kHistoryApplicationId});
    if (version() == kNoTables) make_tables();
  }

  void query(const std::string& sql, const SqlValues& values, const RowVisitor& visit) override {
    while (next_result()) {  // Of a query whose visitor threw.
    }
    const PostgresParameters parameters(values);
    if (pq_.PQsendQueryParams(handle_.get(), with_numbered_parameters(sql).c_str(), static_cast<int>(values.size()),
                              nullptr, parameters.pointers.data(), parameters.lengths.data(), parameters.formats.data(),
                              kBinaryFormat) == 0)
      fail_server(pq_.PQerrorMessage(handle_.get()));
    pq_.PQsetSingleRowMode(handle_.get());
    while (const PostgresResult result = next_result()) {
      const ExecStatusType status = pq_.PQresultStatus(result.get());
      if (status == PGRES_SINGLE_TUPLE)
        visit(PostgresRow(result.get()));
      else if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)
        fail(result.get());
    }
  }

 private:
  PostgresResult next_result() { return {pq_.PQgetResult(handle_.get()), pq_.PQclear}; }

  // Every query has an index made for it, which the planner would pass over while its statistics lag behind a merge.
  void use_indexes() { execute("SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"); }

  std::int64_t version() {
    if (integer("SELECT 1 FROM pg_class WHERE relname = 'tilecheck_history' AND pg_table_is_visible(oid)") == 0)
      return kNoTables;
    const std::int64_t found = integer("SELECT version FROM tilecheck_history");
    require_known_version(found, name_);
    return found;
  }

  void make_tables() {
    const TableStatements tables = table_statements("BYTEA");
    for (const std::string& statement : {tables.snapshots, tables.reports, tables.runs, tables.series, tables.points})
      execute(statement);
    execute("CREATE INDEX series_by_model ON series USING hash (model)");  // A B-tree would limit a name's length.
    execute("CREATE TABLE tilecheck_history (version BIGINT NOT NULL)");
    execute("INSERT INTO tilecheck_history VALUES (?)", {kSchemaVersion});
  }

  [[noreturn]] void fail_server(const char* message) const {
    throw DeviceError({.where = name_,
                       .what = in_one_line(message),
                       .fix = "run the command again; a run is stored whole or not at all, and never twice"});
  }

  [[noreturn]] void fail(const PGresult* result) const {
    const char* state = pq_.PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const std::string fix = fix_for(state == nullptr ? "" : state);
    if (fix.empty()) fail_server(pq_.PQresultErrorMessage(result));
    throw InputError({.where = name_, .what = pq_.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY), .fix = fix});
  }

  const Libpq& pq_ = libpq();
  std::string name_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> handle_{nullptr, pq_.PQfinish};
};

}  // namespace

std::unique_ptr<Connection> connect_to_postgres(const std::string& address) {
  return std::make_unique<PostgresConnection>(address);
}

}  // namespace tilecheck::history
