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
  // A filter's value as an index below `count`, or nothing if the filter is absent.
  std::optional<int> index_filter(std::string_view key, std::int64_t count) const;
};

struct MetricSource {
  MetricInfo info;
  std::vector<std::string> filters;  // The keys that it accepts.
  // Whether the report has the data for the metric without filters.
  std::function<bool(const ReportData&)> present;
  // Sets the value and, if asked, the parts in any order. `result.metric` starts as `info`.
  std::function<void(const MetricRequest&, Measurement& result)> measure;
};

using MetricSources = std::vector<MetricSource>;

void add_op_metrics(MetricSources& sources);
void add_memory_metrics(MetricSources& sources);
void add_run_metrics(MetricSources& sources);
void add_kernel_op_metrics(MetricSources& sources);  // For reports whose ops are GPU kernels.
void add_estimated_time(MetricSources& sources);
// A metric that the report declares: the sum or the extreme of the ops' figures, or else the count of its remarks.
MetricSource declared_op_metric(const MetricInfo& metric);

}  // namespace tilecheck
