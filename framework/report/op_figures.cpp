#include "report/op_figures.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "report/metrics.h"
#include "report/nesting.h"

namespace tilecheck {
namespace {

// Ops hold no figure for these. They answer for the buffers and steps that make them up.
constexpr std::array kBlamedOnOps = {"memory.max_tile",  "memory.peak",        "memory.weights",
                                     "memory.transient", "compute_sets.count", "tiles.balance"};

template <class Tag>
OpFigure quantity_of(std::optional<Quantity<Tag>> OpRecord::* member) {
  return [member](const OpRecord& op) {
    return op.*member ? std::optional(static_cast<double>((op.*member)->count())) : std::nullopt;
  };
}

OpFigure phase_of(Cycles PhaseCycles::* phase) {
  return [phase](const OpRecord& op) {
    return op.phases ? std::optional(static_cast<double>(((*op.phases).*phase).count())) : std::nullopt;
  };
}

// As time.total does: from the latest run that timed its ops, or else from the compiler's estimate.
OpFigure seconds_of(const Report& report) {
  const auto run = std::find_if(report.runs().rbegin(), report.runs().rend(),
                                [](const RunRecord& each) { return !each.ops.empty(); });
  if (run == report.runs().rend()) return [](const OpRecord& op) { return op.estimated_seconds; };
  std::unordered_map<std::string_view, double> seconds;
  for (const OpTime& time : run->ops) seconds[time.op] += time.seconds;
  return [seconds = std::move(seconds)](const OpRecord& op) {
    const auto found = seconds.find(op.name);
    return found == seconds.end() ? std::nullopt : std::optional(found->second);
  };
}

class MetricsByOp {
 public:
  explicit MetricsByOp(const Report& report) : report_(report), totals_(report.metrics()), known_(built_in_metrics()) {
    const std::vector<MetricInfo>& declared = report.data().declared_metrics;
    known_.insert(known_.end(), declared.begin(), declared.end());
  }

  bool has_total(const std::string& name) const { return totals_.contains(name); }

  void add(const std::string& name, const OpFigure& figure, bool includes_nested = true) {
    MetricByOp column{.metric = *std::ranges::find(known_, name, &MetricInfo::name),
                      .includes_nested = includes_nested};
    if (has_total(name)) column.total = totals_.at(name);
    for (const OpRecord& op : report_.compilation().ops) column.values.push_back(figure(op));
    if (std::ranges::any_of(column.values, [](std::optional<double> value) { return value.has_value(); }))
      columns_.push_back(std::move(column));
  }

  void add_blamed(const std::string& name) {
    if (!has_total(name)) return;
    const Measurement measurement = report_.measure(name);
    if (!parts_are_shares(measurement) && !parts_are_losses(name)) return;
    std::unordered_map<std::string, double> shares;
    for (const Contribution& part : measurement.parts)
      if (!part.op.empty()) shares[part.op] += parts_are_losses(name) ? -part.value : part.value;
    if (!shares.empty()) add(name, [&](const OpRecord& op) { return shares[op.name]; }, false);
  }

  std::vector<MetricByOp> take() { return std::move(columns_); }

 private:
  const Report& report_;
  MetricValues totals_;
  std::vector<MetricInfo> known_;
  std::vector<MetricByOp> columns_;
};

}  // namespace

std::vector<MetricByOp> metrics_by_op(const Report& report) {
  if (!report.data().compilation) return {};
  MetricsByOp columns(report);
  const bool times_are_of_kernels = columns.has_total("kernels.time") && !columns.has_total("time.total");
  columns.add("cycles.total", quantity_of(&OpRecord::cycles));
  columns.add(times_are_of_kernels ? "kernels.time" : "time.total", seconds_of(report));
  columns.add("flops.total", quantity_of(&OpRecord::flops));
  columns.add("bytes.total", quantity_of(&OpRecord::bytes));
  for (const MetricInfo& metric : report.data().declared_metrics)
    columns.add(metric.name, [&](const OpRecord& op) {
      return op.metrics.contains(metric.name) ? std::optional(op.metrics.at(metric.name)) : std::nullopt;
    });
  columns.add("cycles.compute", phase_of(&PhaseCycles::compute));
  columns.add("cycles.exchange", phase_of(&PhaseCycles::exchange));
  columns.add("cycles.sync", phase_of(&PhaseCycles::sync));
  for (const char* name : kBlamedOnOps) columns.add_blamed(name);
  return columns.take();
}

}  // namespace tilecheck
