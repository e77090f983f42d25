#include "history_figures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "check/amount.h"
#include "core/format.h"
#include "core/text.h"
#include "history/gate.h"

namespace tilecheck::plots {
namespace {

constexpr std::size_t kMostMarks = 12;

// The largest unit in which the largest value is at least 1.
std::pair<std::string, double> axis_unit(const MetricInfo& metric, double largest) {
  std::vector<const char*> names;
  if (metric.unit == Unit::kSeconds) names = {"ns", "us", "ms", "s"};
  if (metric.unit == Unit::kBytes) names = {"B", "KiB", "MiB", "GiB"};
  if (metric.unit == Unit::kFlops) names = {"FLOP", "MFLOP", "GFLOP", "TFLOP"};
  if (metric.unit == Unit::kFraction) names = {"%"};
  std::pair<std::string, double> unit{base_unit_name(metric), 1};
  for (const char* name : names)
    if (const double size = find_unit(name)->to_base(1); name == names.front() || size <= largest) unit = {name, size};
  return unit;
}

Panel series_panel(const history::History& all, const history::Series& series) {
  const std::vector<history::Point> points = series.kept_points();
  const std::vector<double> values = history::values_of(points);
  const MetricInfo metric = series.info();
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  const auto [unit, size] = axis_unit(metric, largest);
  std::vector<std::string> notes{unit, series.traits.figures};
  std::erase(notes, "");

  Panel panel{clean_utf8(
      str_cat(series.metric, notes.empty() ? "" : " (" + join(notes, ", ") + ")", " of ", to_string(series.subject)))};
  Line measured, levels{.dashed_with_markers = false};
  for (const history::Point& point : points) {
    panel.x_labels.push_back(clean_utf8(history::run_name(all.runs[point.run])));
    measured.values.emplace_back(point.value / size);
  }
  const std::vector<history::Change> changes = history::find_changes(values, metric.exact);
  for (const history::Change& change : changes) {
    levels.values.resize(change.begin, change.before / size);
    const double share = change.before == 0 ? 0 : (change.after - change.before) / std::abs(change.before);
    if (&changes.back() - &change < static_cast<std::ptrdiff_t>(kMostMarks))
      panel.marks.push_back({change.begin, str_cat(share > 0 ? "+" : "", share == 0 ? "" : format_percent(share) + " ",
                                                   "at ", panel.x_labels[change.begin])});
  }
  if (!changes.empty() && !metric.exact) levels.values.resize(values.size(), changes.back().after / size);
  panel.lines = {std::move(measured)};
  if (!metric.exact) panel.lines.push_back(std::move(levels));
  return panel;
}

}  // namespace

Figure nightly_figure(const history::NightlyHistory& nightly) {
  constexpr std::array<double, 3> kBandStarts{5, 20, 100};
  Panel empty;
  for (const std::string& day : nightly.days) empty.x_labels.push_back(clean_utf8(day));
  Figure figure{.panels = std::vector<Panel>(kBandStarts.size() + 1, empty), .columns = 2};
  for (const auto& [key, milliseconds] : nightly.rows) {
    const auto oldest = std::ranges::find_if(milliseconds, [](const auto& value) { return value.has_value(); });
    if (oldest == milliseconds.end()) continue;
    figure.panels[std::ranges::upper_bound(kBandStarts, **oldest) - kBandStarts.begin()].lines.push_back(
        {key, milliseconds});
  }
  return figure;
}

Figure series_figure(const history::History& all, const std::vector<const history::Series*>& chosen) {
  Figure figure{.columns = chosen.size() > 1 ? 2U : 1U, .panel_height = 360};
  for (const history::Series* series : chosen) figure.panels.push_back(series_panel(all, *series));
  return figure;
}

}  // namespace tilecheck::plots
