// The public calls that look at the past: series, their changes, and the table of every value.
#include <tilecheck/history.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "check/diff.h"
#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "history/gate.h"
#include "history/sources.h"
#include "report/metrics.h"

namespace tilecheck {
namespace history {
namespace {

bool is_listed(const Selection& selection, const Series& series) {
  return selects_leading(selection, series) && !series.is_failures();
}

bool is_exported(const Selection& selection, const Series& series) {
  return selects(selection, series) && !series.is_failures();
}

std::string percent_cell(const Change& change) {
  if (change.before == 0) return "";
  return fmt::format("{:.3f}", 100 * (change.after - change.before) / std::abs(change.before));
}

// With hindsight, each change's night is its first.
std::vector<Alarm> as_alarms(const std::vector<Change>& changes) {
  std::vector<Alarm> alarms;
  alarms.reserve(changes.size());
  for (const Change& change : changes) alarms.push_back({change.begin, change});
  return alarms;
}

std::vector<Alarm> alarms_in(const Series& series, const ChangeListOptions& options) {
  const MetricInfo metric = series.info();
  return options.replay ? replay(values_of(series.kept_points()), metric.better, metric.exact)
                        : as_alarms(changes_of(series));
}

std::vector<Alarm> alarms_in(const std::vector<double>& values, const ChangeListOptions& options) {
  return options.replay ? replay(values, Better::kLower, std::nullopt)
                        : as_alarms(find_changes(values, looks_exact(values)));
}

std::string list_changes_of(const Series& series, const StoredHistory& stored, const Store& store,
                            const ChangeListOptions& options) {
  const std::vector<Point> points = series.kept_points();
  const MetricInfo metric = series.info();
  const std::string name = str_cat(to_string(series.subject), " ", series.metric);
  const std::string& figures = series.traits.figures;
  std::string text;
  for (const auto& [night, change] : alarms_in(series, options)) {
    const StoredRun& before = stored.runs[points[change.reference].run];
    const StoredRun& after = stored.runs[points[change.begin].run];
    const std::string versions = version_changes(before, after);
    const Moment time = stored.runs[points[night].run].time;
    if (options.csv) {
      text +=
          csv_line({name, str_cat(night), format_exact(change.before), format_exact(change.after), percent_cell(change),
                    series.traits.unit, figures, before.commit, after.commit, to_iso(time), versions});
      continue;
    }
    if (text.empty()) text = name + (figures.empty() ? "\n" : " (" + figures + ")\n");
    const bool range_shows_time = after.commit.empty() && !options.replay;
    text += str_cat(
        "  ", commit_range(before, after), range_shows_time ? "" : ", " + to_string(time), ": ",
        format_beside(change.before, change.after, metric), " -> ", format_beside(change.after, change.before, metric),
        " (", format_change(change.before, change.after, metric), ")", versions.empty() ? "" : "; ", versions, "\n");
    if (const std::string ops = blame_between(store, before, after, metric.name); !ops.empty())
      text += str_cat("    ", replace_all(trim(ops), "\n", "\n    "), "\n");
  }
  return text;
}

void append_labels(std::vector<std::string>& cells, const std::set<std::string>& names, const Labels& labels) {
  for (const std::string& name : names) cells.push_back(labels.contains(name) ? labels.at(name) : "");
}

std::string table_of_values(const StoredHistory& stored) {
  std::set<std::string> tags, versions;
  for (const Series& series : stored.series)
    for (const auto& tag : series.subject.tags) tags.insert(tag.first);
  for (const StoredRun& run : stored.runs)
    for (const auto& version : run.versions) versions.insert(version.first);
  std::vector<std::string> cells{"model",  "device", "config", "metric", "value",  "unit",  "figures",
                                 "better", "exact",  "run",    "time",   "commit", "branch"};
  for (const std::string& name : tags) cells.push_back("tag." + name);
  for (const std::string& name : versions) cells.push_back("version." + name);
  std::string text = csv_line(cells);
  for (const Series& series : stored.series) {
    const MetricInfo metric = series.info();
    const Subject& subject = series.subject;
    for (const Point& point : series.kept_points()) {
      const StoredRun& run = stored.runs[point.run];
      cells = {subject.model,
               subject.device,
               subject.config,
               series.metric,
               fmt::format("{:.15g}", point.value),
               series.traits.unit,
               series.traits.figures,
               direction_word(metric.better),
               metric.exact ? "yes" : "no",
               str_cat(run.id),
               to_iso(run.time),
               run.commit,
               run.branch};
      append_labels(cells, tags, subject.tags);
      append_labels(cells, versions, run.versions);
      text += csv_line(cells);
    }
  }
  return text;
}

HistorySeries public_series(const Series& series, const StoredHistory& stored) {
  HistorySeries result{to_string(series.subject), series.info(), series.traits.figures};
  const std::vector<Point> points = series.kept_points();
  for (const Point& point : points) {
    const StoredRun& run = stored.runs[point.run];
    result.points.push_back({point.value, run_name(run), run.commit, to_iso(run.time)});
  }
  for (const Change& change : find_changes(values_of(points), result.metric.exact))
    result.steps.push_back({change.begin, change.before, change.after});
  return result;
}

}  // namespace
}  // namespace history

std::vector<HistorySeries> History::series(const HistorySelection& selection) const {
  const history::StoredHistory stored =
      history::answer(history::Store(path_), {.selection = selection, .wants = history::is_listed});
  std::vector<HistorySeries> all;
  all.reserve(stored.series.size());
  for (const history::Series& each : stored.series) all.push_back(history::public_series(each, stored));
  return all;
}

std::string History::list_changes(const HistorySelection& selection, const ChangeListOptions& options) const {
  const history::Store store(path_);
  const history::StoredHistory stored = history::answer(store, {.selection = selection, .wants = history::is_listed});
  std::string text;
  if (options.csv)
    text = "series,index,before,after,percent,unit,figures,last_commit_before,first_commit_after,time,versions\n";
  for (const history::Series& each : stored.series) text += history::list_changes_of(each, stored, store, options);
  return text;
}

std::string History::to_csv(const HistorySelection& selection) const {
  using Runs = history::Question::Runs;
  const Runs runs = selection.branch.empty() && selection.commit.empty() ? Runs::kAll : Runs::kLine;
  return history::table_of_values(history::answer(history::Store(path_), {selection, runs, history::is_exported}));
}

std::string list_changes_in_table(const std::string& path, const ChangeListOptions& options) {
  std::string csv = "series,index,before,after,percent\n";
  std::vector<std::vector<std::string>> rows;
  for (const history::NumberedSeries& series : history::read_series_csv(path)) {
    for (const auto& [night, change] : history::alarms_in(series.values, options)) {
      const std::string index = str_cat(series.indexes[night]);
      csv += csv_line({series.name, index, fmt::format("{:.12g}", change.before), fmt::format("{:.12g}", change.after),
                       history::percent_cell(change)});
      rows.push_back({series.name, "at " + index, format_number(change.before), "->", format_number(change.after),
                      format_change(change.before, change.after, {})});
    }
  }
  return options.csv ? csv : format_table(rows, "llrlrl", "");
}

}  // namespace tilecheck
