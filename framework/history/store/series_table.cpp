#include "history/store/series_table.h"

#include <tilecheck/error.h>

#include "core/text.h"
#include "history/store/batch.h"
#include "history/store/rows.h"

namespace tilecheck::history {
namespace {

std::string series_key(const Subject& subject, const std::string& metric) {
  std::string key = str_cat(storable(subject.model), '\0', storable(subject.device), '\0', storable(subject.config),
                            '\0', storable(metric));
  for (const auto& [name, value] : subject.tags) key += str_cat('\0', storable(name), '\0', storable(value));
  return key;
}

}  // namespace

SeriesTable::SeriesTable(Connection& connection)
    : connection_(connection), last_id_(connection.integer("SELECT max(id) FROM series")) {}

void SeriesTable::look_up(const std::set<std::string>& models) {
  std::vector<std::string> unknown;
  for (const std::string& model : models)
    if (models_.insert(model).second) unknown.push_back(model);
  query_each(connection_, str_cat("SELECT ", kSeriesColumns, " FROM series WHERE model"), unknown, [&](const Row& row) {
    const Series series = series_at(row, connection_.name());
    entries_.try_emplace(series_key(series.subject, series.metric), Entry{series});
  });
}

std::int64_t SeriesTable::id_of(const Subject& subject, const std::string& metric, const MetricTraits& traits,
                                const std::string& source) {
  const auto [place, is_new] = entries_.try_emplace(series_key(subject, metric));
  Entry& entry = place->second;
  if (is_new) entry = {{++last_id_, subject, metric, traits}, true};

  MetricTraits& known = entry.series.traits;
  const auto take = [&](auto& old, const auto& given) {
    entry.has_changed |= old != given;
    old = given;
  };
  if (traits.better) take(known.better, traits.better);
  if (traits.exact) take(known.exact, traits.exact);
  if (!traits.former_unit.empty() && known.unit == traits.former_unit) take(known.unit, traits.unit);
  if (known.unit != traits.unit)
    throw InputError({.where = source,
                      .what = str_cat(metric, " of ", to_string(subject), " is in ", quote(traits.unit),
                                      ", which cannot be converted to the ", quote(known.unit),
                                      " of its history; nothing was stored"),
                      .fix = "correct the unit, or give the metric another name"});
  return entry.series.id;
}

void SeriesTable::store_changes() {
  Batch batch(connection_, str_cat("INSERT INTO series (", kSeriesColumns, ") VALUES"),
              "ON CONFLICT (id) DO UPDATE SET unit = excluded.unit, better = excluded.better, exact = excluded.exact");
  for (const auto& [key, entry] : entries_)
    if (entry.has_changed) batch.add(series_row(entry.series));
  batch.send();
}

}  // namespace tilecheck::history
