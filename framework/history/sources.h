// Turns files into runs. Repeats are not yet combined.
#pragma once

#include <tilecheck/report.h>

#include "history/run.h"

namespace tilecheck::history {

// A trace that skipped more than is allowed gives a failure and no values.
Run run_of_report(const Report& report, const std::string& path, std::int64_t allow_skipped);

// Google Benchmark's JSON, or an array of {"name", "unit", "value"}. Nothing if the content is neither.
std::optional<Run> read_benchmark_json(const std::string& path);

// The JSON of pytest-benchmark, the JSON or CSV of hyperfine, or the XML of Catch2. Nothing if it is none of them.
std::optional<Run> read_benchmark_tool(const std::string& path);

struct CsvRuns {
  std::vector<Run> runs;  // One for each commit, time and index.
  std::vector<std::string> unused_columns;
};

// A table with a "value" column, one with a column for each metric, or Google Benchmark's CSV.
CsvRuns read_results_csv(const std::string& path);

struct NumberedSeries {
  std::string name;
  std::vector<std::int64_t> indexes;  // Rising.
  std::vector<double> values;
};

// "series,index,value", in any order. Rows with one index are repeats, and a blank value is a missing day.
std::vector<NumberedSeries> read_series_csv(const std::string& path);

struct DatedFile {
  std::string path;
  std::optional<Moment> time;  // From the file's name or a folder's.
  std::string chip;            // From a folder called perf_result_CHIP.
};

struct FolderResults {
  std::vector<DatedFile> files;
  std::int64_t passed_over = 0;  // Reports, traces and tables that lie beside logs.
};

// The logs below a folder or, if it has none, the reports, traces and tables; oldest first. Links are not followed.
FolderResults find_result_files(const std::string& folder);
bool has_log_extension(const std::string& path);

}  // namespace tilecheck::history
