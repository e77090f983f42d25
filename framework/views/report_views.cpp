#include <tilecheck/views.h>

#include <algorithm>

#include "core/format.h"
#include "core/text.h"
#include "core/text_file.h"
#include "core/tree_writer.h"
#include "profile/analysis/pyprof_columns.h"
#include "profile/derive.h"
#include "profile/export_trace.h"
#include "report/metrics.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// With a first row of headers.
Rows kernel_rows(const Report& report, std::vector<std::string> columns) {
  if (columns.empty())
    for (const std::string_view column : split(profile::kDefaultPyProfColumns, ',')) columns.emplace_back(column);
  const auto timeline = profile::timeline_of(report);
  Rows rows;
  for (const Recording& recording : timeline->recordings) {
    const Rows own = profile::pyprof_table(recording, columns);
    rows.insert(rows.end(), own.begin() + (rows.empty() ? 0 : 1), own.end());
  }
  if (rows.size() < 2)
    throw InputError(
        {.what = "the report (" + report.label() + ") has no kernels", .fix = "record the device's activity too"});
  return rows;
}

}  // namespace

std::string metrics_table(const Report& report) {
  Rows rows;
  for (const auto& entry : report.metrics()) {
    const Measurement found = evaluate(report.data(), parse_query(entry.first), Detail::kValue);
    rows.push_back({entry.first, format_measurement(found)});
  }
  for (const auto& [name, reason] : report.data().incomplete) rows.push_back({name, "incomplete", reason});
  return str_cat("Metrics (", report.label(), "):\n", format_table(rows, "lrl"));
}

std::string metrics_json(const Report& report) {
  TreeWriter out(TreeFormat::kJson);
  out.begin_object();
  for (const auto& [name, value] : report.metrics()) out.field(name, value);
  return out.end().take();
}

std::string ops_csv(const Report& report) { return ops_as_csv(report); }

std::string chrome_trace(const Report& report) {
  const auto timeline = profile::timeline_of(report);
  if (timeline->recordings.front().events.empty())
    throw InputError({.what = "the report (" + report.label() + ") has no times or cycles to lay out",
                      .fix = "run the model, or compile it for a device that counts cycles"});
  TreeWriter out(TreeFormat::kJsonLine);
  profile::write_chrome_trace(timeline->recordings, out);
  return out.take() + "\n";
}

std::string kernels_table(const Report& report, const std::vector<std::string>& columns) {
  return format_table(kernel_rows(report, columns), "", "");
}

std::string kernels_csv(const Report& report, const std::vector<std::string>& columns) {
  std::string text;
  for (std::vector<std::string>& row : kernel_rows(report, columns)) {
    std::ranges::replace(row, std::string("-"), std::string());
    text += csv_line(row);
  }
  return text;
}

}  // namespace tilecheck
