// `history changes`, `history export` and `history plot`: looking at the past.
#include <algorithm>
#include <set>

#include "check/diff.h"
#include "cli/history_flags.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "history/gate.h"
#include "history/sources.h"
#include "plots/history_figures.h"
#include "report/metrics.h"

namespace tilecheck::cli {
namespace {

using namespace history;

std::vector<const Series*> chosen_series(const History& history, const Selection& selection) {
  std::vector<const Series*> chosen;
  for (const Series& series : history.series)
    if (selection.has(series) && !series.is_failures() && (!series.traits.minor || !selection.metric.empty()))
      chosen.push_back(&series);
  return chosen;
}

std::string percent_cell(const Change& change) {
  return change.before == 0 ? ""
                            : fmt::format("{:.3f}", 100 * (change.after - change.before) / std::abs(change.before));
}

class Changes : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before(
        {{"--csv", &csv_, "Read series,index,value from this file, not from a history", "FILE"},
         {"--replay", &replay_, "List the nights on which the gate would newly have raised a change"},
         {"--format", &format_, "How to print them", "", false, {"text", "csv"}}},
        false);
  }

  Status run() override {
    if (csv_.empty() == history_.database.empty()) throw InputError({.what = "give either --db or --csv"});
    const std::string text = csv_.empty() ? of_history() : of_table();
    print(text.empty() ? "No changes.\n" : text);
    return Status::kPassed;
  }

 private:
  // With hindsight, each change's night is its first.
  std::vector<Alarm> alarms_in(const std::vector<double>& values, Better better, std::optional<bool> exact) const {
    if (replay_) return replay(values, better, exact);
    std::vector<Alarm> alarms;
    for (const Change& change : find_changes(values, exact ? *exact : looks_exact(values)))
      alarms.push_back({change.begin, change});
    return alarms;
  }

  std::string of_table() const {
    std::string csv = "series,index,before,after,percent\n";
    std::vector<std::vector<std::string>> rows;
    for (const NumberedSeries& series : read_series_csv(csv_))
      for (const auto& [night, change] : alarms_in(series.values, Better::kLower, std::nullopt)) {
        const std::string index = str_cat(series.indexes[night]);
        csv += csv_line({series.name, index, fmt::format("{:.12g}", change.before),
                         fmt::format("{:.12g}", change.after), percent_cell(change)});
        rows.push_back({series.name, "at " + index, format_number(change.before), "->", format_number(change.after),
                        format_change(change.before, change.after, {})});
      }
    return format_ == "csv" ? csv : format_table(rows, "llrlrl", "");
  }

  std::string of_history() const {
    const Selection selection = history_.selection();
    const Store store(history_.database, Store::IfAbsent::kFail);
    const History history = narrow(store.load(), selection);
    std::string
        csv = "series,index,before,after,percent,unit,figures,last_commit_before,first_commit_after,time,versions\n",
        text;
    for (const Series* series : chosen_series(history, selection)) {
      const std::vector<Point> points = series->kept_points();
      const MetricInfo metric = series->info();
      const std::string name = str_cat(to_string(series->subject), " ", series->metric),
                        &figures = series->traits.figures;
      const std::vector<Alarm> alarms = alarms_in(values_of(points), metric.better, metric.exact);
      if (!alarms.empty()) text += name + (figures.empty() ? "\n" : " (" + figures + ")\n");
      for (const auto& [night, change] : alarms) {
        const StoredRun &before = history.runs[points[change.reference].run],
                        &after = history.runs[points[change.begin].run];
        const std::string versions = version_changes(before, after);
        const Moment time = history.runs[points[night].run].time;
        csv += csv_line({name, str_cat(night), format_exact(change.before), format_exact(change.after),
                         percent_cell(change), series->traits.unit, figures, before.commit, after.commit, to_iso(time),
                         versions});
        if (format_ == "csv") continue;
        text += str_cat(
            "  ", commit_range(before, after), after.commit.empty() && !replay_ ? "" : ", " + to_string(time), ": ",
            format_value(change.before, metric), " -> ", format_value(change.after, metric), " (",
            format_change(change.before, change.after, metric), ")", versions.empty() ? "" : "; ", versions, "\n");
        if (const std::string ops = blame_between(store, before, after, metric.name); !ops.empty())
          text += str_cat("    ", replace_all(trim(ops), "\n", "\n    "), "\n");
      }
    }
    return format_ == "csv" ? csv : text;
  }

  HistoryFlags history_;
  std::string csv_, format_;
  bool replay_ = false;
};

class Export : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before({{"-o,--output", &output_, "Write to this file", "FILE"}});
  }

  Status run() override {
    const Selection selection = history_.selection();
    History history = Store(history_.database, Store::IfAbsent::kFail).load();
    if (!selection.branch.empty() || !selection.commit.empty())
      history = narrow(std::move(history), selection);
    else if (!history.series.empty() &&
             std::ranges::none_of(history.series, [&](const Series& s) { return selection.has(s); }))
      narrow(history, selection);  // For its error, which names what was probably meant.
    std::erase_if(history.series, [&](const Series& series) { return series.is_failures() || !selection.has(series); });
    print_or_write(output_, table_of(history));
    return Status::kPassed;
  }

 private:
  static std::string table_of(const History& history) {
    std::set<std::string> tags, versions;
    for (const Series& series : history.series)
      for (const auto& tag : series.subject.tags) tags.insert(tag.first);
    for (const StoredRun& run : history.runs)
      for (const auto& version : run.versions) versions.insert(version.first);
    std::vector<std::string> cells{"model",  "device", "config", "metric", "value",  "unit",  "figures",
                                   "better", "exact",  "run",    "time",   "commit", "branch"};
    for (const std::string& name : tags) cells.push_back("tag." + name);
    for (const std::string& name : versions) cells.push_back("version." + name);
    std::string text = csv_line(cells);
    for (const Series& series : history.series) {
      const MetricInfo metric = series.info();
      const char* better = metric.better == Better::kLower    ? "lower"
                           : metric.better == Better::kHigher ? "higher"
                                                              : "neither";
      const Subject& subject = series.subject;
      for (const Point& point : series.kept_points()) {
        const StoredRun& run = history.runs[point.run];
        cells = {subject.model,
                 subject.device,
                 subject.config,
                 series.metric,
                 fmt::format("{:.15g}", point.value),
                 series.traits.unit,
                 series.traits.figures,
                 better,
                 metric.exact ? "yes" : "no",
                 str_cat(run.id),
                 to_iso(run.time),
                 run.commit,
                 run.branch};
        for (const std::string& name : tags) cells.push_back(subject.tags.contains(name) ? subject.tags.at(name) : "");
        for (const std::string& name : versions)
          cells.push_back(run.versions.contains(name) ? run.versions.at(name) : "");
        text += csv_line(cells);
      }
    }
    return text;
  }

  HistoryFlags history_;
  std::string output_;
};

class Plot : public Command {
 public:
  std::vector<Flag> flags() override {
    return history_.before({{"-o,--output", &output_, "An .svg, .png or .jpg file (default history.svg)", "FILE"}});
  }

  Status run() override {
    constexpr std::size_t kMostPanels = 48;
    const plots::ImageFormat format = plots::image_format_of(output_);
    const Selection selection = history_.selection();
    const History history = narrow(Store(history_.database, Store::IfAbsent::kFail).load(), selection);
    std::vector<const Series*> chosen = chosen_series(history, selection);
    if (chosen.empty()) throw InputError({.what = "the selected series have no values to draw"});
    if (chosen.size() > kMostPanels) {
      note(str_cat("Drawing ", kMostPanels, " of ", chosen.size(),
                   " series, those that changed first; choose with --model and --metric."));
      std::ranges::stable_partition(chosen, [](const Series* series) {
        return !find_changes(values_of(series->kept_points()), series->info().exact).empty();
      });
      chosen.resize(kMostPanels);
    }
    write_file(output_, plots::render(plots::series_figure(history, chosen), format));
    print(str_cat("Drew ", chosen.size(), " series in ", output_, ".\n"));
    return Status::kPassed;
  }

 private:
  HistoryFlags history_;
  std::string output_ = "history.svg";
};

const Registration kChanges({"history changes", "Find past steps, with their commit ranges",
                             "tilecheck history changes --db perf.db --model 'resnet*'\n"
                             "tilecheck history changes --csv series.csv --format csv --replay",
                             make_command<Changes>});
const Registration kExport({"history export", "Print stored results as CSV, in base units",
                            "tilecheck history export --db perf.db --metric cycles.total -o cycles.csv",
                            make_command<Export>});
const Registration kPlot({"history plot", "Draw series with their changes",
                          "tilecheck history plot --db perf.db --model resnet50 -o resnet50.png", make_command<Plot>});

}  // namespace
}  // namespace tilecheck::cli
