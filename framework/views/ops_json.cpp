#include <tilecheck/views.h>

#include <cmath>
#include <unordered_map>

#include "core/tree_writer.h"
#include "report/nesting.h"

namespace tilecheck {
namespace {

template <class Tag>
OpFigure figure_in(std::optional<Quantity<Tag>> OpRecord::* member) {
  return [member](const OpRecord& op) {
    return op.*member ? std::optional(static_cast<double>((op.*member)->count())) : std::nullopt;
  };
}

struct OpColumn {
  std::string name;
  OpFigure figure;
  bool is_whole = false;
};

std::vector<OpColumn> figure_columns(const Report& report) {
  std::unordered_map<std::string, double> seconds;
  if (!report.runs().empty())
    for (const OpTime& time : report.runs().back().ops) seconds[time.op] = time.seconds;
  const OpFigure time = [seconds = std::move(seconds)](const OpRecord& op) {
    return seconds.contains(op.name) ? std::optional(seconds.at(op.name)) : std::nullopt;
  };
  std::vector<OpColumn> columns{{"flops", figure_in(&OpRecord::flops), true},
                                {"bytes", figure_in(&OpRecord::bytes), true},
                                {"cycles", figure_in(&OpRecord::cycles), true},
                                {"seconds", time}};
  for (const MetricInfo& metric : report.data().declared_metrics) {
    const OpFigure declared = [name = metric.name](const OpRecord& op) {
      return op.metrics.contains(name) ? std::optional(op.metrics.at(name)) : std::nullopt;
    };
    if (metric.per_op) columns.push_back({metric.name, declared});
  }
  return columns;
}

}  // namespace

std::string ops_json(const Report& report) {
  const std::vector<OpRecord>& ops = report.compilation().ops;
  const OpTree tree(ops);
  const std::vector<OpColumn> columns = figure_columns(report);
  TreeWriter out(TreeFormat::kJsonLine);
  out.begin_array();
  for (const OpRecord& op : ops) {
    out.begin_object().field("name", op.name).field("type", op.type).field("module", op.module);
    out.field("location", op.location).field("dtype", op.dtype).field("parent", op.parent).field("branch", op.branch);
    out.field("kernel", op.kernel).field("device", op.device).field("fallback", op.fallback);
    for (const OpColumn& column : columns) {
      const std::optional<double> own = tree.own_figure(op, column.figure);
      out.key(column.name);
      if (!own) {
        out.null();
      } else if (column.is_whole) {
        out.value(std::llround(*own));
      } else {
        out.value(*own);
      }
    }
    out.field("figures", to_string(report.data().device.figures)).field("at_most", op.at_most);
    out.key("sources").list(op.sources.empty() ? std::vector{op.name} : op.sources);
    out.key("inputs").list(op.inputs).key("outputs").list(op.outputs).key("parameters").begin_object();
    for (const auto& [name, text] : op.parameters) out.field(name, text);
    out.end().end();
  }
  return out.end().take();
}

}  // namespace tilecheck
