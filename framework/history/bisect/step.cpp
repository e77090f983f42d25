#include "history/bisect/step.h"

#include <algorithm>

#include "core/text.h"
#include "history/detectors.h"
#include "history/gate.h"
#include "report/metrics.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kRunsOfDoubt = 2;  // Noise may place a step this many runs early or late.

// A series' newest change for the worse, between two of its points.
struct Worsening {
  const Series* series = nullptr;
  Change change;
  std::size_t good = 0, bad = 0;
};

std::optional<Worsening> newest_worsening(const Series& series) {
  const MetricInfo metric = series.info();
  const std::vector<Change> changes = changes_of(series);
  const std::size_t doubt = metric.exact ? 0 : kRunsOfDoubt;
  for (std::size_t i = changes.size(); i-- > 0;) {
    const Change& change = changes[i];
    if (metric.better != Better::kNeither && loss(metric.better, change.before, change.after) <= 0) continue;
    const std::size_t first = i > 0 ? std::min(changes[i - 1].begin, change.reference) : 0;
    const std::size_t end = i + 1 < changes.size() ? changes[i + 1].begin : series.kept_points().size();
    return Worsening{&series, change, std::max(change.reference, first + doubt) - doubt,
                     std::clamp(end - 1, change.begin, change.begin + doubt)};
  }
  return std::nullopt;
}

std::string name_of(const Series& series) { return str_cat(to_string(series.subject), " ", series.metric); }

Worsening only_worsening(const StoredHistory& stored) {
  std::vector<Worsening> found;
  std::vector<std::string> names;
  for (const Series& series : stored.series) {
    const auto worsening = series.is_failures() ? std::nullopt : newest_worsening(series);
    if (!worsening) continue;
    found.push_back(*worsening);
    names.push_back(name_of(series));
  }
  if (found.empty())
    throw InputError({.what = "no selected series has a step for the worse",
                      .fix = "see `history changes`, or name the commits with --good and --bad"});
  if (found.size() > 1)
    throw InputError(
        {.what = str_cat(found.size(), " series have a step for the worse, such as ", names[0], " and ", names[1]),
         .fix = "choose one with --model, --metric, --device and --tag"});
  return found.front();
}

Expectation expectation_of(const Worsening& worsening) {
  Expectation expected{worsening.change.after > worsening.change.before ? 1 : -1, worsening.series->info().exact};
  const LevelFit fit = fit_levels(values_of(worsening.series->kept_points()));
  if (!expected.is_exact && fit.logarithmic) expected.least_noise = fit.sigma;
  return expected;
}

}  // namespace

SoughtStep sought_step(const BisectOptions& options) {
  const HistorySelection& selection = options.selection;
  if (!options.good.empty() && !options.bad.empty())
    return {.good = options.good, .bad = options.bad, .model = selection.model, .metric = selection.metric};
  if (options.history.empty())
    throw InputError({.what = "there is no step to look for", .fix = "name a history with --db, or --good and --bad"});

  const StoredHistory stored = answer(Store(options.history), {.selection = selection});
  const Worsening worsening = only_worsening(stored);
  const Series& series = *worsening.series;
  const std::vector<Point> points = series.kept_points();
  const auto commit_at = [&](std::size_t point, const std::string& named) {
    const StoredRun& run = stored.runs[points[point].run];
    if (named.empty() && run.commit.empty())
      throw InputError({.what = str_cat("the run of ", run_name(run), " has no commit"),
                        .fix = "name the commits with --good and --bad"});
    return named.empty() ? run.commit : named;
  };
  const Change& change = worsening.change;
  const std::string& figures = series.traits.figures;
  return {commit_at(worsening.good, options.good),
          commit_at(worsening.bad, options.bad),
          expectation_of(worsening),
          series.subject.model,
          series.metric,
          str_cat(name_of(series), figures.empty() ? "" : " (" + figures + ")", ": ",
                  format_beside(change.before, change.after, series.info()), " -> ",
                  format_beside(change.after, change.before, series.info()))};
}

}  // namespace tilecheck::history
