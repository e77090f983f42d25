#include <tilecheck/find_ops.h>

#include <algorithm>

#include "graph/pattern.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

const std::vector<OpRecord>& listed_ops(const Report& report) {
  report.metric("ops.count");  // Throws if the report has no graph.
  return report.compilation().ops;
}

FoundOps ops_where(const Report& report, const Filter& filter, IfNone if_none) {
  const Query query{"ops.count", {filter}};
  return select_ops({report.data(), query, Detail::kValue}, listed_ops(report), if_none);
}

}  // namespace

FoundOps ops_named(const Report& report, const std::string& glob) {
  return ops_where(report, {"op", glob}, IfNone::kFail);
}

FoundOps ops_of_type(const Report& report, const std::string& glob) {
  return ops_where(report, {"type", glob}, IfNone::kEmpty);
}

PatternMatches ops_in_pattern(const Report& report, const std::string& pattern) {
  const Pattern parsed(pattern);
  PatternMatches matches{.roots = ops_where(report, {"pattern", pattern}, IfNone::kEmpty)};
  const std::vector<std::string>& types = parsed.root().types;
  for (const OpRecord& op : listed_ops(report))
    if (types.empty() || std::ranges::count(types, op.type) > 0) matches.candidates.push_back(&op);
  return matches;
}

// Figures of the final program say nothing of an earlier graph.
Report graph_after(const Report& report, const std::string& pass) {
  const ReportData& data = report.data();
  return Report({.device = data.device,
                 .op_types = known_op_types(data),
                 .declared_metrics = data.declared_metrics,
                 .model = ModelRecord{.op_types = data.model ? data.model->op_types : std::vector<std::string>{}},
                 .compilation = Compilation{.ops = ops_after(data, pass)}});
}

}  // namespace tilecheck
