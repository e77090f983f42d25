#include "history/store.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "core/files.h"
#include "core/random.h"
#include "core/text.h"
#include "core/tree.h"
#include "core/tree_writer.h"

namespace tilecheck::history {
namespace {

constexpr std::int64_t kSchemaVersion = 1;

// The default rollback journal keeps the history one file, which can be copied or cached between jobs.
constexpr const char* kSchema = R"(
CREATE TABLE snapshots (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, microseconds INTEGER NOT NULL, commit_id TEXT NOT NULL,
  branch TEXT NOT NULL, source TEXT NOT NULL, versions TEXT NOT NULL, snapshot INTEGER REFERENCES snapshots,
  dropped INTEGER NOT NULL DEFAULT 0);
CREATE TABLE series (
  id INTEGER PRIMARY KEY, model TEXT NOT NULL, device TEXT NOT NULL, config TEXT NOT NULL, tags TEXT NOT NULL,
  metric TEXT NOT NULL, unit TEXT NOT NULL, figures TEXT NOT NULL, better TEXT, exact INTEGER, minor INTEGER NOT NULL,
  UNIQUE (model, device, config, tags, metric));
CREATE TABLE points (
  series INTEGER NOT NULL REFERENCES series, run INTEGER NOT NULL REFERENCES runs, value REAL, failure TEXT,
  marks INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (series, run)) WITHOUT ROWID;
)";

std::int64_t single_integer(const Database& database, const char* sql) {
  Statement query(database, sql);
  query.step();
  return query.integer(0);
}

// False for a new, empty file.
bool has_schema(const Database& database) {
  if (single_integer(database, "SELECT count(*) FROM sqlite_master") == 0) return false;
  if (single_integer(database, "PRAGMA application_id") != kHistoryApplicationId)
    throw InputError(
        {.where = database.path(), .what = "is a database, but not a tilecheck history", .fix = "use another file"});
  if (const std::int64_t version = single_integer(database, "PRAGMA user_version"); version != kSchemaVersion)
    throw InputError(
        {.where = database.path(),
         .what = str_cat("is a history of version ", version, "; this tilecheck reads version ", kSchemaVersion),
         .fix = "upgrade tilecheck"});
  return true;
}

std::string prepared_path(std::string path, Store::IfAbsent if_absent) {
  if (if_absent == Store::IfAbsent::kCreate)
    make_folders(parent_folder(path));
  else if (!file_exists(path))
    throw InputError(
        {.where = path, .what = "there is no such history", .fix = "make it with `tilecheck history add`"});
  return path;
}

std::string encode_labels(const Labels& labels) {
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_object();
  for (const auto& [name, value] : labels) out.field(name, value);
  return std::string(trim(out.end().take()));
}

Labels decode_labels(const std::string& json, const std::string& origin) {
  Labels labels;
  if (json == "{}") return labels;
  const Tree tree = Tree::from_json(json, origin);
  for (const auto& [name, value] : tree.root().members()) labels[std::string(name)] = value.as_string();
  return labels;
}

// The hash is part of the file's format: stored runs are known by it, and what went into it is not all stored.
std::string digest_of(std::string_view text) { return fmt::format("{:016x}-{}", stable_hash(text), text.size()); }

// The file's name is left out: the same run from another folder is the same run.
std::string digest_of(const Run& run) {
  std::string text = str_cat(run.commit, '\0', run.branch, '\0', run.time ? to_iso(*run.time) : "", '\0', run.sequence,
                             '\0', encode_labels(run.versions));
  for (const Result& result : run.results) {
    if (result.metric == kRanksMetric) continue;  // The first release did not store it, and its runs stay known.
    const std::string& unit = result.traits.former_unit.empty() ? result.traits.unit : result.traits.former_unit;
    text += str_cat('\0', to_string(result.subject), '\0', result.metric, '\0', unit, '\0',
                    result.value ? str_cat(*result.value) : "failed");
  }
  return digest_of(text);
}

constexpr const char* kSelectSeries =
    "SELECT id, model, device, config, tags, metric, unit, figures, better, exact, minor FROM series "
    "ORDER BY model, device, config, tags, metric";

Series series_at(const Statement& row, const std::string& origin) {
  Series series{row.integer(0),
                {row.text(1), row.text(2), row.text(3), decode_labels(row.text(4), origin)},
                row.text(5),
                {.unit = row.text(6), .figures = row.text(7), .minor = row.integer(10) != 0}};
  if (!row.is_null(8)) series.traits.better = parse_better(row.text(8), origin);
  if (!row.is_null(9)) series.traits.exact = row.integer(9) != 0;
  return series;
}

class Writer {
 public:
  explicit Writer(const Database& database) : database_(database) {}

  void add(const Run& run) {
    const auto [id, is_new] = run_id(digest_of(run),
                                     {.time = run.time.value_or(next_moment()),
                                      .commit = run.commit,
                                      .branch = run.branch,
                                      .source = run.source,
                                      .versions = run.versions},
                                     run.snapshot);
    // Traits are taken even from a known run: that is how a wrong direction is put right.
    for (const Result& result : run.results) {
      const std::int64_t series = series_id(result.subject, result.metric, result.traits, run.source);
      if (is_new) insert_point_.with(series, id, result.value, result.failure, std::int64_t{0}).step();
    }
  }

  void merge(const Database& other) {
    const Transaction reading(other, Transaction::Kind::kRead);
    if (!has_schema(other)) return;
    std::unordered_map<std::int64_t, std::int64_t> runs, series;
    Statement drop(database_, "UPDATE runs SET dropped = 1 WHERE id = ?");
    for (Statement row(other,
                       "SELECT runs.id, runs.digest, microseconds, commit_id, branch, source, versions, json, dropped "
                       "FROM runs LEFT JOIN snapshots ON snapshot = snapshots.id ORDER BY runs.id");
         row.step();) {
      const StoredRun run{0,           {row.integer(2)}, row.text(3),
                          row.text(4), row.text(5),      decode_labels(row.text(6), other.path())};
      const std::int64_t id = runs[row.integer(0)] = run_id(row.text(1), run, row.text(7)).first;
      if (row.integer(8) != 0) drop.with(id).step();
    }
    for (Statement row(other, kSelectSeries); row.step();) {
      const Series found = series_at(row, other.path());
      series[found.id] = series_id(found.subject, found.metric, found.traits, other.path());
    }
    for (Statement row(other, "SELECT series, run, value, failure, marks FROM points"); row.step();)
      if (series.contains(row.integer(0)) && runs.contains(row.integer(1)))
        insert_point_
            .with(series[row.integer(0)], runs[row.integer(1)],
                  row.is_null(2) ? std::nullopt : std::optional(row.real(2)), row.text(3), row.integer(4))
            .step();
  }

  std::int64_t new_runs() const { return new_runs_; }

 private:
  // Runs without a time keep the order in which they were given.
  Moment next_moment() { return latest_ = std::max(now(), Moment{latest_.microseconds + 1}); }

  std::pair<std::int64_t, bool> run_id(const std::string& digest, const StoredRun& run, const std::string& snapshot) {
    if (find_run_.with(digest).step()) return {find_run_.integer(0), false};
    const std::string snapshot_digest = digest_of(snapshot);
    if (!snapshot.empty()) insert_snapshot_.with(snapshot_digest, snapshot).step();
    insert_run_
        .with(digest, run.time.microseconds, run.commit, run.branch, run.source, encode_labels(run.versions),
              snapshot_digest)
        .step();
    ++new_runs_;
    return {database_.last_row(), true};
  }

  std::int64_t series_id(const Subject& subject, const std::string& metric, const MetricTraits& traits,
                         const std::string& source) {
    const std::string tags = encode_labels(subject.tags);
    const std::optional<double> exact = traits.exact ? std::optional<double>(*traits.exact) : std::nullopt;
    upsert_series_
        .with(subject.model, subject.device, subject.config, tags, metric, traits.unit, traits.figures,
              traits.better ? direction_word(*traits.better) : "", exact, std::int64_t{traits.minor})
        .step();
    find_series_.with(subject.model, subject.device, subject.config, tags, metric).step();
    const std::int64_t id = find_series_.integer(0);
    const std::string unit = find_series_.text(1);
    if (!traits.former_unit.empty() && unit == traits.former_unit)
      correct_unit_.with(traits.unit, id).step();
    else if (unit != traits.unit)
      throw InputError(
          {.where = source,
           .what = str_cat(metric, " of ", to_string(subject), " is in ", quote(traits.unit),
                           ", which cannot be converted to the ", quote(unit), " of its history; nothing was stored"),
           .fix = "correct the unit, or give the metric another name"});
    return id;
  }

  const Database& database_;
  Moment latest_;
  std::int64_t new_runs_ = 0;
  Statement find_run_{database_, "SELECT id FROM runs WHERE digest = ?"};
  Statement insert_snapshot_{database_, "INSERT OR IGNORE INTO snapshots (digest, json) VALUES (?, ?)"};
  Statement insert_run_{database_,
                        "INSERT INTO runs (digest, microseconds, commit_id, branch, source, versions, snapshot) "
                        "VALUES (?, ?, ?, ?, ?, ?, (SELECT id FROM snapshots WHERE digest = ?))"};
  Statement upsert_series_{
      database_,
      "INSERT INTO series (model, device, config, tags, metric, unit, figures, better, exact, minor) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?) "
      "ON CONFLICT (model, device, config, tags, metric) DO UPDATE "
      "SET better = coalesce(excluded.better, better), exact = coalesce(excluded.exact, exact)"};
  Statement find_series_{database_,
                         "SELECT id, unit FROM series WHERE (model, device, config, tags, metric) = (?, ?, ?, ?, ?)"};
  Statement correct_unit_{database_, "UPDATE series SET unit = ? WHERE id = ?"};
  Statement insert_point_{database_,
                          "INSERT INTO points VALUES (?, ?, ?, nullif(?, ''), ?) "
                          "ON CONFLICT (series, run) DO UPDATE SET marks = marks | excluded.marks"};
};

}  // namespace

Store::Store(const std::string& path, IfAbsent if_absent)
    : database_(prepared_path(path, if_absent), if_absent == IfAbsent::kCreate ? Access::kCreate : Access::kExisting) {}

std::int64_t Store::add(const std::vector<Run>& runs, const std::vector<std::string>& histories) {
  // A spill would take the exclusive lock while another history is still open: two that merge into each other would
  // then wait for ever.
  database_.execute("PRAGMA cache_spill = OFF");
  Transaction transaction(database_, Transaction::Kind::kWrite);
  if (!has_schema(database_))
    database_.execute(
        str_cat(kSchema, "PRAGMA application_id = ", kHistoryApplicationId, "; PRAGMA user_version = ", kSchemaVersion)
            .c_str());
  std::int64_t added = 0;
  {
    Writer writer(database_);
    for (const std::string& path : histories)
      if (!std::filesystem::equivalent(path, database_.path())) writer.merge(Database(path, Access::kExisting));
    for (const Run& run : runs) writer.add(run);
    added = writer.new_runs();
  }
  transaction.commit();
  return added;
}

void Store::mark(const std::vector<PointMark>& marks) {
  Transaction transaction(database_, Transaction::Kind::kWrite);
  Statement update(database_, "UPDATE points SET marks = marks | ? WHERE series = ? AND run = ?");
  for (const PointMark& each : marks) update.with(std::int64_t{each.mark}, each.series, each.run).step();
  transaction.commit();
}

void Store::drop_runs(const std::vector<std::int64_t>& runs) {
  Transaction transaction(database_, Transaction::Kind::kWrite);
  Statement update(database_, "UPDATE runs SET dropped = 1 WHERE id = ?");
  for (const std::int64_t run : runs) update.with(run).step();
  transaction.commit();
}

StoredHistory Store::load() const {
  const Transaction reading(database_, Transaction::Kind::kRead);
  StoredHistory history;
  if (!has_schema(database_)) return history;
  std::unordered_map<std::int64_t, std::uint32_t> run_index;
  for (Statement row(database_,
                     "SELECT id, microseconds, commit_id, branch, source, versions, snapshot FROM runs "
                     "WHERE NOT dropped ORDER BY microseconds, id");
       row.step();) {
    run_index[row.integer(0)] = static_cast<std::uint32_t>(history.runs.size());
    history.runs.push_back({row.integer(0),
                            {row.integer(1)},
                            row.text(2),
                            row.text(3),
                            row.text(4),
                            decode_labels(row.text(5), database_.path()),
                            row.integer(6)});
  }
  Statement points(database_, "SELECT run, marks, value, failure FROM points WHERE series = ?");
  for (Statement row(database_, kSelectSeries); row.step();) {
    Series series = series_at(row, database_.path());
    for (points.with(series.id); points.step();) {
      const auto run = run_index.find(points.integer(0));
      if (run == run_index.end()) continue;
      series.points.push_back({run->second, static_cast<std::uint8_t>(points.integer(1)), points.real(2)});
      if (series.is_failures()) series.failures[run->second] = points.text(3);
    }
    std::ranges::sort(series.points, {}, &Point::run);
    if (!series.points.empty()) history.series.push_back(std::move(series));
  }
  return history;
}

std::string Store::snapshot(std::int64_t id) const {
  Statement query(database_, "SELECT json FROM snapshots WHERE id = ?");
  return query.with(id).step() ? query.text(0) : "";
}

}  // namespace tilecheck::history
