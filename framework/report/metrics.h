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
// False where parts take turns in memory, or the total is their extreme, so that they are no shares of it.
bool parts_are_shares(const Measurement& measurement);
// Whether its parts are what each op takes away from it, as idle tiles do from tiles.balance.
bool parts_are_losses(std::string_view name);

// As format_value, but it says "at most" of an upper bound.
std::string format_measurement(const Measurement& measurement);
std::string format_value(double value, const MetricInfo& metric);  // "118.4 KiB", "1,204 cycles"
// A distance between two values. That of fractions is in points, so that it is not taken for a relative change.
std::string format_difference(double difference, const MetricInfo& metric);
// As format_value, but in full if it would otherwise read the same as another value from which it differs.
std::string format_beside(double value, double other, const MetricInfo& metric);
// A measurement's context and largest parts, as lines that each end in "\n"; "" if there is nothing to say.
std::string explain(const Measurement& measurement, std::size_t most_parts = 5);
std::string device_label(const DeviceRecord& device);  // "ipu-model, simulated"

}  // namespace tilecheck
