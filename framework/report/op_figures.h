// Each op's figure for each metric that ops account for: a table with a row for each op and a column for each metric.
#pragma once

#include <tilecheck/report.h>

namespace tilecheck {

struct MetricByOp {
  MetricInfo metric;
  std::optional<double> total{};                // Absent if it is incomplete.
  std::vector<std::optional<double>> values{};  // In the order of the ops.
  bool includes_nested = true;                  // Whether an op's figure includes those of the ops in it.
};

// The costs that people look at first come first. A metric for which no op has a figure is left out.
std::vector<MetricByOp> metrics_by_op(const Report& report);

}  // namespace tilecheck
