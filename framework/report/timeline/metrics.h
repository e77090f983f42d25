#pragma once

#include "report/metric_source.h"

namespace tilecheck {

void add_timeline_metrics(MetricSources& sources);

// The figures for one step that are listed beside the totals, so that captures of different lengths compare.
std::vector<Query> per_step_queries(const ReportData& report);

}  // namespace tilecheck
