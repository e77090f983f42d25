#include "history/series.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "history/assess.h"

namespace tilecheck::history {
namespace {

bool matches(const std::string& glob, const std::string& text) {
  return glob.empty() || glob == text || glob_matches(glob, text);
}

[[noreturn]] void refuse(const std::vector<Series>& all, const Selection& selection) {
  if (all.empty()) throw InputError({.what = "the history is empty", .fix = "store runs with `history add`"});
  const auto lacks = [&](const char* what, const std::string& glob, const auto& name_of) {
    std::set<std::string> names;
    for (const Series& series : all) names.insert(name_of(series));
    if (std::ranges::any_of(names, [&](const std::string& name) { return matches(glob, name); })) return;
    names.erase("");
    throw InputError({.what = str_cat("no series has the ", what, " ", quote(glob)),
                      .fix = suggest(glob, {names.begin(), names.end()})});
  };
  lacks("model", selection.model, [](const Series& series) { return series.subject.model; });
  lacks("metric", selection.metric, [](const Series& series) { return series.metric; });
  lacks("device", selection.device, [](const Series& series) { return series.subject.device; });
  throw InputError({.what = "no series matches the selection", .fix = "`history export` lists what there is"});
}

}  // namespace

std::vector<Point> Series::kept_points() const {
  std::vector<Point> kept = points;
  std::erase_if(kept, [](const Point& point) { return (point.marks & kDropped) != 0; });
  return kept;
}

MetricInfo Series::info() const {
  MetricInfo result = describe_metric(metric, traits);
  const bool countable =
      result.unit != Unit::kSeconds && result.unit != Unit::kOther && result.better != Better::kHigher;
  if (!traits.exact && countable) result.exact = looks_exact(values_of(kept_points()));
  return result;
}

bool selects_place(const Selection& selection, const Subject& subject) {
  return matches(selection.device, subject.device) && std::ranges::all_of(selection.tags, [&](const auto& tag) {
           return subject.tags.contains(tag.first) && matches(tag.second, subject.tags.at(tag.first));
         });
}

bool selects(const Selection& selection, const Series& series) {
  return selects_place(selection, series.subject) && matches(selection.model, series.subject.model) &&
         (series.is_failures() || matches(selection.metric, series.metric));
}

bool selects_leading(const Selection& selection, const Series& series) {
  return selects(selection, series) && (!series.traits.minor || !selection.metric.empty());
}

void require_match(const std::vector<Series>& all, const Selection& selection) {
  const auto is_match = [&](const Series& series) {
    return selects(selection, series) && (selection.metric.empty() || !series.is_failures());
  };
  if (std::ranges::none_of(all, is_match)) refuse(all, selection);
}

std::vector<double> values_of(const std::vector<Point>& points) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Point& point : points) values.push_back(point.value);
  return values;
}

}  // namespace tilecheck::history
