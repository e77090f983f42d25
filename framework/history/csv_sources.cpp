// Results and series from CSV files.
#include <algorithm>
#include <cmath>
#include <set>

#include "check/amount.h"
#include "core/files.h"
#include "core/text.h"
#include "history/cells.h"
#include "history/levels.h"
#include "history/pattern.h"
#include "history/result_file.h"
#include "history/sources.h"

namespace tilecheck::history {
namespace {

constexpr const char* kModelNames = "model|test|name|benchmark|net|network|series";

using Column = std::optional<std::size_t>;
using Cells = std::vector<std::string_view>;

// "1.01 ms" as "1.01" and "ms".
std::pair<std::string_view, std::string_view> split_unit(std::string_view cell) {
  static const Pattern with_unit(
      R"(^(?<number>.*\d)(?:\s|\xC2\xA0)*(?<unit>(?:[A-Za-z%]|\xC2\xB5|\xCE\xBC)[A-Za-z/]*)$)", "the unit pattern");
  const auto found = with_unit.search(cell);
  return found ? std::pair((*found)["number"], (*found)["unit"]) : std::pair(cell, std::string_view());
}

bool is_figure(std::string_view cell) {
  const std::string_view number = split_unit(cell).first;
  return number.find_first_of("0123456789") != std::string_view::npos &&
         number.find_first_not_of("0123456789+-.,eE' ") == std::string_view::npos;
}

// Unlike "3rd" or "2024-03-01", which a column of labels may hold.
bool is_surely_a_figure(std::string_view cell) {
  const auto [number, unit] = split_unit(cell);
  return (unit.empty() || find_unit(unit)) && parse_number(replace_all(number, ",", "."));
}

// Rows that differ only in such a column are repeats of one measurement.
bool counts_repeats(const std::string& column) {
  static const Pattern kName(
      "(?i)^(?:rep|repeat|repetition|trial|attempt|iter|iteration|sample|seed)(?:[ _]?(?:id|index|no))?$",
      "the pattern of repeats");
  return kName.search(column).has_value();
}

// Such a column holds numbers, but they say what was run and not how it went.
bool names_a_setting(const std::string& column) {
  static const Pattern kName(
      "(?i)^(?:n(?:um)?[ _]?)?(?:batch|bs|threads?|workers|gpus|ipus|tiles|seq|sequence|input|bits|precision|"
      "concurrency|resolution|opset|[mnk])(?:[ _]?(?:size|len|length|count))?$",
      "the pattern of settings");
  return kName.search(column).has_value();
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
    time_ = take("date|timestamp|datetime|day");
    if (!time_ && time_column_holds_dates()) time_ = take("time");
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
      else if (!value_ && holds_results(i))
        value_columns_.push_back(i);
      else if (!is_google_benchmark())
        unused_.push_back(i);
    }
    if (value_) value_columns_ = {*value_};
    if (value_columns_.empty())
      throw InputError(
          {.where = path_, .what = "has no column of numbers", .fix = "use a header such as model,metric,value,unit"});
    require_distinct_metrics();
    find_columns_that_repeats_share();
  }

  CsvRuns read() {
    const NumberStyle style = style_of(columns_, value_columns_);
    if (is_google_benchmark() && model_) find_benchmarks_with_aggregates();
    for (const CsvRow* row : columns_.rows()) read_row(*row, style);
    CsvRuns result;
    for (const std::size_t column : unused_) result.unused_columns.push_back(name_of(column));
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

  bool is_google_benchmark() const { return default_metric_ == "real_time"; }
  const std::string& name_of(std::size_t column) const { return columns_.header().cells[column]; }

  // In a table with a column for each metric, "time" may be one of them.
  bool time_column_holds_dates() const {
    const Column time = columns_.index("time");
    return time && (value_ || holds(*time, [](std::string_view cell) { return parse_moment(cell).has_value(); }));
  }

  void find_benchmarks_with_aggregates() {
    for (const std::string_view name : columns_.cells(*model_))
      if (name.ends_with("_mean")) with_aggregates_.emplace(name.substr(0, name.rfind('_')));
  }

  // One word among the numbers, wherever it is, does not make a column one of labels.
  bool holds_results(std::size_t column) const {
    const Cells cells = columns_.cells(column);
    if (std::ranges::all_of(cells, is_blank_value)) return false;
    return holds(column, is_figure) || std::ranges::any_of(cells, is_surely_a_figure) ||
           find_unit(unit_in_name(name_of(column)));
  }

  void require_distinct_metrics() const {
    std::set<std::string> names;
    for (const std::size_t column : value_columns_)
      if (!names.insert(name_of(column)).second)
        throw InputError({.where = str_cat(path_, ":", columns_.header().line),
                          .what = "two columns are called " + quote(name_of(column)),
                          .fix = "give each a name of its own"});
  }

  void find_columns_that_repeats_share() {
    for (const std::size_t column : unused_)
      if (!counts_repeats(name_of(column))) shared_by_repeats_.push_back(column);
    for (const std::size_t column : value_columns_)
      if (!value_ && names_a_setting(name_of(column))) shared_by_repeats_.push_back(column);
    for (const auto& version : version_columns_) shared_by_repeats_.push_back(version.second);
  }

  // Rows of one series in one run become their median, which is right only if they measured the same thing.
  void require_repeat_or_first(const CsvRow& row, const Subject& subject, const std::string& where) {
    if (shared_by_repeats_.empty()) return;
    const auto key = std::tuple(run_key(row), subject, std::string(cell_at(row, metric_)));
    const CsvRow& first = *first_rows_.try_emplace(key, &row).first->second;
    for (const std::size_t column : shared_by_repeats_) {
      if (cell_at(first, column) == cell_at(row, column)) continue;
      throw InputError(
          {.where = where,
           .what = str_cat("this row and line ", first.line, " are results of ", to_string(subject),
                           " in one run, but differ in the column ", quote(name_of(column)), " (",
                           quote(cell_at(row, column)), " and ", quote(cell_at(first, column)), ")"),
           .fix = "call it tag.NAME to keep them apart, or remove it if they are repeats of one measurement"});
    }
  }

  double value_at(const CsvRow& row, std::size_t column, const NumberStyle& style, const std::string& where) const {
    const std::string_view cell = cell_at(row, column), number = split_unit(cell).first;
    if (!value_ && cell.find_first_of("0123456789") == std::string_view::npos)
      throw InputError(
          {.where = where,
           .what = str_cat(quote(cell), " in the column ", quote(name_of(column)), " is not a finite number"),
           .fix = "leave the cell blank if there is no result, or call the column tag.NAME if it holds labels"});
    return style.value(number, where);
  }

  std::vector<std::string> run_key(const CsvRow& row) const {
    std::vector<std::string> key;
    for (const Column column : {commit_, branch_, time_, index_}) key.emplace_back(cell_at(row, column));
    return key;
  }

  Run& run_of(const CsvRow& row, const std::string& where) {
    const auto cell = [&](Column column) { return std::string(cell_at(row, column)); };
    const auto [entry, is_new] = run_indexes_.emplace(run_key(row), runs_.size());
    if (is_new) {
      Run run{.source = path_, .commit = cell(commit_), .branch = cell(branch_), .sequence = cell(index_)};
      if (!cell(time_).empty()) run.time = require_moment(cell(time_), where);
      runs_.emplace_back(index_ ? index_in(cell(index_), where) : 0, std::move(run));
    }
    return runs_[entry->second].second;
  }

  Subject subject_of(const CsvRow& row, const std::string& where) const {
    Subject subject{model_ ? std::string(cell_at(row, model_)) : file_stem(without_gzip_extension(path_)),
                    std::string(cell_at(row, device_)), std::string(cell_at(row, config_))};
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
    if (is_google_benchmark() &&
        std::ranges::any_of(std::vector{"_mean", "_stddev", "_cv", "_BigO", "_RMS", "_median"}, is_aggregate))
      return;
    // Google Benchmark follows repetitions with their mean, so without one, rows of one name are different benchmarks.
    const bool may_have_namesake = is_google_benchmark() && !with_aggregates_.contains(subject.model);
    const int ordinal = may_have_namesake ? ++namesakes_[{run_key(row), subject}] : 1;
    require_repeat_or_first(row, subject, where);
    Run& run = run_of(row, where);
    for (const auto& [name, column] : version_columns_)
      if (!cell_at(row, column).empty()) run.versions[name] = cell_at(row, column);
    if (std::ranges::all_of(value_columns_, [&](std::size_t column) { return is_blank_value(cell_at(row, column)); }))
      return run.add_failure(
          subject, cell_at(row, error_).empty() ? "there is no value at " + where : std::string(cell_at(row, error_)));
    for (const std::size_t column : value_columns_) {
      if (is_blank_value(cell_at(row, column))) continue;
      const std::string_view unit = split_unit(cell_at(row, column)).second;
      const std::string metric = value_ ? std::string(cell_at(row, metric_)) : name_of(column);
      Result& result = run.add(subject, metric.empty() ? default_metric_ : metric, value_at(row, column, style, where),
                               unit.empty() ? cell_at(row, unit_) : unit);
      run.tell_apart(result, ordinal);
      MetricTraits& traits = result.traits;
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
  std::vector<std::size_t> unused_, shared_by_repeats_;
  std::map<std::tuple<std::vector<std::string>, Subject, std::string>, const CsvRow*> first_rows_;
  std::set<std::string> with_aggregates_;
  std::map<std::pair<std::vector<std::string>, Subject>, int> namesakes_;
  std::vector<std::pair<std::int64_t, Run>> runs_;
  std::map<std::vector<std::string>, std::size_t> run_indexes_;
};

}  // namespace

CsvRuns read_results_csv(const std::string& path) {
  const CsvTable table = parse_csv(read_result_text(path), path);
  for (const std::vector<std::string>& required : std::vector<std::vector<std::string>>{
           {"value"}, {kModelNames}, {"commit|sha|revision|date|timestamp|datetime|day|time|index|run"}})
    if (const auto columns = Columns::find(table, required)) return ResultsReader(*columns, path).read();
  throw InputError({.where = path,
                    .what = "has no header that tilecheck knows",
                    .fix = "start it with a line such as model,metric,value,unit"});
}

std::vector<NumberedSeries> read_series_csv(const std::string& path) {
  const CsvTable table = parse_csv(read_result_text(path), path);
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
