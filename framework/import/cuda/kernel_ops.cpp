#include "import/cuda/kernel_ops.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.h"
#include "report/timeline/kernel_names.h"

namespace tilecheck {

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status),
                                                    std::free);
  return text ? clean_utf8(text.get()) : name;
}

OpRecord kernel_op(const std::string& symbol, const char* type) {
  const std::string signature = demangle(symbol);
  return {.name = signature, .type = type, .sources = {short_kernel_name(signature)}};
}

void declare_kernel_metrics(ReportBuilder& report) {
  const auto declare = [&](const char* name, Unit unit, Combine combine, const char* description, bool exact = true) {
    const auto has_it = [&](const OpRecord& op) { return op.metrics.contains(name); };
    if (std::ranges::none_of(report.compilation().ops, has_it)) return;
    report.declare_metric({.name = name,
                           .unit = unit,
                           .better = combine == Combine::kMin ? Better::kHigher : Better::kLower,
                           .exact = exact,
                           .per_op = true,
                           .description = description,
                           .combine = combine});
  };
  declare(kRegistersMetric, Unit::kCount, Combine::kMax, "the most registers for a thread");
  declare(kSharedMetric, Unit::kBytes, Combine::kMax, "the most shared memory for a block");
  declare(kStackMetric, Unit::kBytes, Combine::kMax, "the largest stack frame");
  declare(kSpillStoresMetric, Unit::kBytes, Combine::kSum, "stores of spilled registers, in the code");
  declare(kSpillLoadsMetric, Unit::kBytes, Combine::kSum, "loads of spilled registers, in the code");
  declare(kOccupancyMetric, Unit::kFraction, Combine::kMin, "the lowest occupancy that a launch reached", false);
  declare(kOccupancyLimitMetric, Unit::kFraction, Combine::kMin,
          "the lowest occupancy that a launch's resources allow");
  report.data().only_own_op_types = true;
}

}  // namespace tilecheck
