#include "history_figures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/format.h"
#include "core/text.h"

namespace tilecheck::plots {
namespace {

constexpr std::size_t kMostMarks = 12;

struct AxisUnit {
  std::string name;
  double size = 1;  // In base units.
};

std::vector<AxisUnit> axis_units(const MetricInfo& metric) {
  constexpr double kKi = 1024;
  switch (metric.unit) {
    case Unit::kSeconds: return {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s"}};
    case Unit::kBytes: return {{"B"}, {"KiB", kKi}, {"MiB", kKi * kKi}, {"GiB", kKi * kKi * kKi}};
    case Unit::kFlops: return {{"FLOP"}, {"MFLOP", 1e6}, {"GFLOP", 1e9}, {"TFLOP", 1e12}};
    case Unit::kFraction: return {{"%", 0.01}};
    case Unit::kCycles: return {{"cycles"}};
    default: return {{metric.unit_label}};
  }
}

// The largest unit in which the largest value is at least 1.
AxisUnit axis_unit(const HistorySeries& series) {
  double largest = 0;
  for (const HistoryPoint& point : series.points) largest = std::max(largest, std::abs(point.value));
  const std::vector<AxisUnit> units = axis_units(series.metric);
  AxisUnit chosen = units.front();
  for (const AxisUnit& unit : units)
    if (unit.size <= largest) chosen = unit;
  return chosen;
}

std::string step_label(const HistoryStep& step, const std::string& run) {
  if (step.before == 0) return "at " + run;
  const double share = (step.after - step.before) / std::abs(step.before);
  return str_cat(share > 0 ? "+" : "", format_percent(share), " at ", run);
}

Panel series_panel(const HistorySeries& series) {
  const AxisUnit unit = axis_unit(series);
  std::vector<std::string> notes{unit.name, series.figures};
  std::erase(notes, "");
  Panel panel{clean_utf8(
      str_cat(series.metric.name, notes.empty() ? "" : " (" + join(notes, ", ") + ")", " of ", series.subject))};

  Line measured, levels{.dashed_with_markers = false};
  for (const HistoryPoint& point : series.points) {
    panel.x_labels.push_back(clean_utf8(point.run));
    measured.values.emplace_back(point.value / unit.size);
  }
  for (std::size_t i = 0; i < series.steps.size(); ++i) {
    const HistoryStep& step = series.steps[i];
    levels.values.resize(step.begin, step.before / unit.size);
    if (i + kMostMarks >= series.steps.size())
      panel.marks.push_back({step.begin, step_label(step, panel.x_labels[step.begin])});
  }
  if (!series.steps.empty()) levels.values.resize(series.points.size(), series.steps.back().after / unit.size);
  panel.lines = {std::move(measured)};
  if (!series.metric.exact) panel.lines.push_back(std::move(levels));
  return panel;
}

}  // namespace

Figure nightly_figure(const NightlyHistory& nightly) {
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

Figure series_figure(const std::vector<HistorySeries>& chosen) {
  Figure figure{.columns = chosen.size() > 1 ? 2U : 1U, .panel_height = 360};
  for (const HistorySeries& series : chosen) figure.panels.push_back(series_panel(series));
  return figure;
}

}  // namespace tilecheck::plots
