// Patterns as a filter of rules: ops.count[pattern=Relu(Conv)].
#include <algorithm>

#include "core/text.h"
#include "graph/pattern.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

OpSelection roots_of_pattern(const ReportData& report, const std::vector<OpRecord>& ops, const std::string& text) {
  const Pattern pattern(text);
  for (const std::string& type : pattern.op_types()) require_op_type(report, type, quote(text));
  const bool has_edges = std::ranges::any_of(ops, [](const OpRecord& op) { return !op.inputs.empty(); });
  if (!ops.empty() && !has_edges && text.find('(') != std::string::npos)
    throw InputError(
        {.where = quote(text),
         .what = str_cat("the report (", device_label(report.device), ") does not say which op feeds which"),
         .fix = "have the driver list each op's inputs and outputs"});
  return find_pattern(pattern, ops);
}

const PatternFinderRegistration kPatternFinder(roots_of_pattern);

}  // namespace
}  // namespace tilecheck
