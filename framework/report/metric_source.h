// How a section of a report provides metrics. Several sources may provide one metric; the first that has it answers.
#pragma once

#include <functional>

#include "report/metrics.h"

namespace tilecheck {

struct MetricRequest {
  const ReportData& report;
  const Query& query;
  Detail detail;

  [[noreturn]] void fail(std::string what, std::string fix = "") const;
  // For each index below `count`, whether it passes the filters of a key.
  std::vector<bool> admitted_indexes(std::string_view key, std::int64_t count) const;
};

struct MetricSource {
  MetricInfo info;
  std::vector<std::string> filters;  // The keys that it accepts. It must heed their negations too.
  // Whether the report has the data for the metric without filters.
  std::function<bool(const ReportData&)> present;
  // Sets the value and, if asked, the parts in any order. `result.metric` starts as `info`.
  std::function<void(const MetricRequest&, Measurement& result)> measure;
};

using MetricSources = std::vector<MetricSource>;

void add_op_metrics(MetricSources& sources);
void add_memory_metrics(MetricSources& sources);
void add_run_metrics(MetricSources& sources);
void add_output_metrics(MetricSources& sources);
void add_kernel_op_metrics(MetricSources& sources);  // For reports whose ops are GPU kernels.
void add_estimated_time(MetricSources& sources);
// A metric that the report declares: the sum or the extreme of the ops' figures, or else the count of its remarks.
MetricSource declared_op_metric(const MetricInfo& metric);

}  // namespace tilecheck
