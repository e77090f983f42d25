// Metrics: the one vocabulary of rules, matchers, diffs and history.
#pragma once

#include <tilecheck/report.h>

#include "report/query.h"

namespace tilecheck {

// With kValue, the parts may be missing, and are in no order.
enum class Detail { kValue, kParts };

// Throws InputError for a metric that is unknown, absent or incomplete, or a filter that is unknown or matches nothing.
Measurement evaluate(const ReportData& report, const Query& query, Detail detail = Detail::kParts);

// Keys are queries: plain names, "memory.peak[space=NAME]" for each memory space, and a trace's "NAME[per=step]".
MetricValues all_metrics(const ReportData& report);

// Each built-in metric once.
std::vector<MetricInfo> built_in_metrics();
bool is_built_in_metric(std::string_view name);

// As format_value, but it says "at most" of an upper bound.
std::string format_measurement(const Measurement& measurement);
std::string format_value(double value, const MetricInfo& metric);  // "118.4 KiB", "1,204 cycles"
// A measurement's context and largest parts, as lines that each end in "\n"; "" if there is nothing to say.
std::string explain(const Measurement& measurement, std::size_t most_parts = 5);
std::string device_label(const DeviceRecord& device);  // "ipu-model, simulated"

}  // namespace tilecheck
