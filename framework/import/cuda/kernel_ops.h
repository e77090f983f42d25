// Kernels as the ops of a report, and the figures that CUDA's tools give for each.
#pragma once

#include <tilecheck/report_builder.h>

namespace tilecheck {

inline constexpr const char* kRegistersMetric = "registers.max";
inline constexpr const char* kSharedMetric = "shared.max";
inline constexpr const char* kStackMetric = "stack.max";
inline constexpr const char* kSpillStoresMetric = "spill.stores";
inline constexpr const char* kSpillLoadsMetric = "spill.loads";
inline constexpr const char* kOccupancyMetric = "occupancy.min";
inline constexpr const char* kOccupancyLimitMetric = "occupancy.limit";

// A name that is not mangled stays as it is.
std::string demangle(const std::string& name);

// A filter selects it by its signature, or by the function's bare name. The caller makes its name unique.
OpRecord kernel_op(const std::string& symbol, const char* type);

// Declares those of the metrics above that some op has.
void declare_kernel_metrics(ReportBuilder& report);

}  // namespace tilecheck
