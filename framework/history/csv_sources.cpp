// Results and series from CSV files.
#include <algorithm>
#include <cmath>
#include <set>

#include "core/files.h"
#include "core/text.h"
#include "history/cells.h"
#include "history/levels.h"
#include "history/pattern.h"
#include "history/sources.h"

namespace tilecheck::history {
namespace {

constexpr const char* kModelNames = "model|test|name|benchmark|net|network|series";

using Column = std::optional<std::size_t>;

// "1.01 ms" as "1.01" and "ms".
std::pair<std::string_view, std::string_view> split_unit(std::string_view cell) {
  static const Pattern with_unit(
      R"(^(?<number>.*\d)(?:\s|\xC2\xA0)*(?<unit>(?:[A-Za-z%]|\xC2\xB5|\xCE\xBC)[A-Za-z/]*)$)", "the unit pattern");
  const auto found = with_unit.search(cell);
  return found ? std::pair((*found)["number"], (*found)["unit"]) : std::pair(cell, std::string_view());
}

NumberStyle style_of(const Columns& columns, const std::vector<std::size_t>& of) {
  std::vector<std::string_view> numbers;
  for (const std::size_t column : of)
    for (const std::string_view cell : columns.cells(column)) numbers.push_back(split_unit(cell).first);
  return NumberStyle(numbers);
}

// More cells than the header has usually means an unquoted decimal comma, which would be misread.
void require_width(const Columns& columns, const CsvRow& row, const std::string& where) {
  for (std::size_t i = columns.header().cells.size(); i < row.cells.size(); ++i)
    if (!row.cells[i].empty())
      throw InputError({.where = where,
                        .what = "the row has more cells than the header",
                        .fix = "quote any cell that holds the separator, and write decimals with a point"});
}

std::int64_t index_in(std::string_view cell, const std::string& where) {
  const double index = parse_number(cell).value_or(-1);
  if (index < 0 || index > 1e15 || index != std::floor(index))
    throw InputError({.where = where, .what = quote(cell) + " is not an index", .fix = "use a whole number from 0"});
  return static_cast<std::int64_t>(index);
}

class ResultsReader {
 public:
  ResultsReader(const Columns& columns, std::string path) : columns_(columns), path_(std::move(path)) {
    const std::vector<std::string>& header = columns.header().cells;
    if (time_ = take("date|timestamp|datetime|day"); !time_)
      if (const Column time = columns.index("time");
          time && (value_ || holds(*time, [](auto c) { return parse_moment(c).has_value(); })))
        time_ = take("time");
    if (columns.index("real_time") && columns.index("time_unit")) {  // Google Benchmark's.
      unit_ = take("time_unit");
      error_ = take("error_message");
      value_ = take("real_time");
      default_metric_ = "real_time";
    }
    for (std::size_t i = 0; i < header.size(); ++i) {
      const std::string name = to_lower(header[i]);
      if (used_.contains(i) || name.empty()) continue;
      if (name == "board" || name == "host" || name == "machine" || name.starts_with("tag."))
        tag_columns_.emplace_back(name.starts_with("tag.") ? header[i].substr(4) : name, i);
      else if (name.starts_with("version."))
        version_columns_.emplace_back(header[i].substr(8), i);
      else if (!value_ && holds(i, [](auto cell) {
                 return split_unit(cell).first.find_first_not_of("0123456789+-.,eE' ") == std::string_view::npos;
               }))
        value_columns_.push_back(i);
      else if (default_metric_ != "real_time")
        unused_.push_back(header[i]);
    }
    if (value_) value_columns_ = {*value_};
    if (value_columns_.empty())
      throw InputError(
          {.where = path_, .what = "has no column of numbers", .fix = "use a header such as model,metric,value,unit"});
  }

  CsvRuns read() {
    const NumberStyle style = style_of(columns_, value_columns_);
    for (const CsvRow* row : columns_.rows()) read_row(*row, style);
    CsvRuns result{.unused_columns = unused_};
    std::ranges::stable_sort(runs_, {}, &std::pair<std::int64_t, Run>::first);
    for (auto& entry : runs_) result.runs.push_back(std::move(entry.second));
    return result;
  }

 private:
  Column take(std::string_view names) {
    const Column column = columns_.index(names);
    if (column) used_.insert(*column);
    return column;
  }

  // Whether the first cell with a value passes.
  bool holds(std::size_t column, bool (*test)(std::string_view)) const {
    const std::vector<std::string_view> cells = columns_.cells(column);
    const auto first = std::ranges::find_if_not(cells, is_blank_value);
    return first != cells.end() && test(*first);
  }

  Run& run_of(const CsvRow& row, const std::string& where) {
    const auto cell = [&](Column column) { return std::string(cell_at(row, column)); };
    const auto [entry, is_new] =
        run_indexes_.emplace(std::vector{cell(commit_), cell(branch_), cell(time_), cell(index_)}, runs_.size());
    if (is_new) {
      Run run{.source = path_, .commit = cell(commit_), .branch = cell(branch_), .sequence = cell(index_)};
      if (!cell(time_).empty()) run.time = require_moment(cell(time_), where);
      runs_.emplace_back(index_ ? index_in(cell(index_), where) : 0, std::move(run));
    }
    return runs_[entry->second].second;
  }

  Subject subject_of(const CsvRow& row, const std::string& where) const {
    Subject subject{model_ ? std::string(cell_at(row, model_)) : file_stem(path_), std::string(cell_at(row, device_)),
                    std::string(cell_at(row, config_))};
    if (subject.model.empty()) throw InputError({.where = where, .what = "the row has no name"});
    for (const auto& [name, column] : tag_columns_)
      if (!cell_at(row, column).empty()) subject.tags[name] = cell_at(row, column);
    return subject;
  }

  void read_row(const CsvRow& row, const NumberStyle& style) {
    const std::string where = str_cat(path_, ":", row.line);
    require_width(columns_, row, where);
    const Subject subject = subject_of(row, where);
    const auto is_aggregate = [&](const char* end) { return subject.model.ends_with(end); };
    if (default_metric_ == "real_time" &&
        std::ranges::any_of(std::vector{"_mean", "_stddev", "_cv", "_BigO", "_RMS", "_median"}, is_aggregate))
      return;
    Run& run = run_of(row, where);
    for (const auto& [name, column] : version_columns_)
      if (!cell_at(row, column).empty()) run.versions[name] = cell_at(row, column);
    if (std::ranges::all_of(value_columns_, [&](std::size_t column) { return is_blank_value(cell_at(row, column)); }))
      return run.add_failure(
          subject, cell_at(row, error_).empty() ? "there is no value at " + where : std::string(cell_at(row, error_)));
    for (const std::size_t column : value_columns_) {
      if (is_blank_value(cell_at(row, column))) continue;
      const auto [number, unit] = split_unit(cell_at(row, column));
      std::string metric = value_ ? std::string(cell_at(row, metric_)) : columns_.header().cells[column];
      MetricTraits& traits = run.add(subject, metric.empty() ? default_metric_ : metric, style.value(number, where),
                                     unit.empty() ? cell_at(row, unit_) : unit)
                                 .traits;
      traits.figures = cell_at(row, figures_);
      if (!cell_at(row, better_).empty()) traits.better = parse_better(cell_at(row, better_), where);
      traits.exact = parse_bool(cell_at(row, exact_));
      if (!traits.exact && !cell_at(row, exact_).empty())
        throw InputError(
            {.where = where, .what = quote(cell_at(row, exact_)) + " in the column 'exact' is not yes or no"});
    }
  }

  const Columns& columns_;
  std::string path_;
  std::set<std::size_t> used_;
  Column model_ = take(kModelNames), metric_ = take("metric"), value_ = take("value"), unit_ = take("unit|units");
  Column better_ = take("better|direction"), exact_ = take("exact"), figures_ = take("figures");
  Column device_ = take("device|chip"), config_ = take("config|configuration");
  Column commit_ = take("commit|sha|revision"), branch_ = take("branch"), index_ = take("index|run"), time_, error_;
  std::string default_metric_ = "value";
  std::vector<std::size_t> value_columns_;
  std::vector<std::pair<std::string, std::size_t>> tag_columns_, version_columns_;
  std::vector<std::string> unused_;
  std::vector<std::pair<std::int64_t, Run>> runs_;
  std::map<std::vector<std::string>, std::size_t> run_indexes_;
};

}  // namespace

CsvRuns read_results_csv(const std::string& path) {
  const CsvTable table = parse_csv(read_text_file(path), path);
  for (const std::vector<std::string>& required : std::vector<std::vector<std::string>>{
           {"value"}, {kModelNames}, {"commit|sha|revision|date|timestamp|datetime|day|time|index|run"}})
    if (const auto columns = Columns::find(table, required)) return ResultsReader(*columns, path).read();
  throw InputError({.where = path,
                    .what = "has no header that tilecheck knows",
                    .fix = "start it with a line such as model,metric,value,unit"});
}

std::vector<NumberedSeries> read_series_csv(const std::string& path) {
  const CsvTable table = parse_csv(read_text_file(path), path);
  const auto columns = Columns::find(table, {"series", "index", "value"});
  if (!columns)
    throw InputError(
        {.where = path, .what = "has no header with the columns series, index and value", .fix = "add one"});
  const Column name = columns->index("series"), index = columns->index("index"), value = columns->index("value");
  const NumberStyle style(columns->cells(*value));
  std::map<std::string_view, std::map<std::int64_t, std::vector<double>>> repeats;
  for (const CsvRow* row : columns->rows()) {
    const std::string where = str_cat(path, ":", row->line);
    require_width(*columns, *row, where);
    if (cell_at(*row, name).empty()) throw InputError({.where = where, .what = "the row names no series"});
    const std::int64_t position = index_in(cell_at(*row, index), where);
    if (!is_blank_value(cell_at(*row, value)))
      repeats[cell_at(*row, name)][position].push_back(style.value(cell_at(*row, value), where));
  }
  if (repeats.empty()) throw InputError({.where = path, .what = "holds no values"});
  std::vector<NumberedSeries> all;
  for (const auto& [series, points] : repeats) {
    all.push_back({std::string(series)});
    for (const auto& [position, values] : points) {
      all.back().indexes.push_back(position);
      all.back().values.push_back(median(values));
    }
  }
  return all;
}

}  // namespace tilecheck::history
