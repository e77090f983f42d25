// Metrics that are sums over ops: counts, work and cycles.
#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "core/text.h"
#include "report/layers.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

template <class Tag>
std::optional<double> as_number(const std::optional<Quantity<Tag>>& quantity) {
  return quantity ? std::optional(static_cast<double>(quantity->count())) : std::nullopt;
}

bool any_op_has(const ReportData& report, const OpFigure& figure) {
  return report.compilation && std::ranges::any_of(report.compilation->ops, [&](const OpRecord& op) {
           return figure(op) || !op.uncounted.empty();
         });
}

void add_part(const MetricRequest& request, const OpRecord& op, double value, Measurement& result) {
  if (request.detail != Detail::kParts) return;
  result.parts.push_back({op.name, value, op.type, op.name, op.module, origin_note(op)});
}

// Of the ops that pass the filters.
OpTotal add_up(const MetricRequest& request, const std::vector<OpRecord>& ops, const OpFigure& figure,
               Measurement& result) {
  const OpSelection selected = select_ops(request, ops, IfNone::kFail);
  OpTotal total = OpTree(ops).total(selected, figure);
  result.at_most = std::ranges::any_of(selected, &OpRecord::at_most);
  for (const OpShare& share : total.shares) add_part(request, *share.op, share.value, result);
  result.value = total.value;
  return total;
}

std::string why_lacking(const OpRecord& op) {
  if (!op.uncounted.empty()) return op.uncounted;
  return op.fallback.empty() ? "has no figure for it" : "fell back, and has no figure for it: " + op.fallback;
}

void require_complete(const MetricRequest& request, const OpTotal& total) {
  if (const OpRecord* op = total.lacking)
    request.fail(str_cat("the total is incomplete: op ", quote(op->name), " (", op->type, ") ", why_lacking(*op)),
                 "select ops that have one, with [op=...] or [type=...]");
}

void add_parts_outside_ops(const MetricRequest& request, double rest, Measurement& result) {
  const bool has_streams = request.query.metric == "cycles.total" || request.query.metric == "cycles.host";
  for (const TensorRecord& tensor : request.report.compilation->tensors) {
    const double cycles = has_streams ? as_number(tensor.host_cycles).value_or(0) : 0;
    if (cycles == 0 || cycles > rest) continue;
    rest -= cycles;
    result.parts.push_back({.name = tensor.name,
                            .value = cycles,
                            .kind = kHostStreamKind,
                            .note = str_cat(tensor.dtype, "[", join(tensor.shape, ","), "]",
                                            tensor.role == TensorRole::kInput ? " from the host" : " to the host")});
  }
  if (rest > 0) result.parts.push_back({kOutsideOps, rest});
}

// `whole` gives the figure of the whole program where that is more than its ops.
MetricSource op_sum(MetricInfo info, const OpFigure& figure,
                    const std::function<std::optional<double>(const Compilation&)>& whole = nullptr) {
  info.per_op = true;
  const auto whole_of = [whole](const ReportData& report) {
    return whole && report.compilation ? whole(*report.compilation) : std::nullopt;
  };
  const auto measure = [=](const MetricRequest& request, Measurement& result) {
    const OpTotal of_ops = add_up(request, request.report.compilation->ops, figure, result);
    const auto total = request.query.filters.empty() ? whole_of(request.report) : std::nullopt;
    if (!total) return require_complete(request, of_ops);
    // A compiler's total is of the ops that it kept.
    for (const OpRecord& op : request.report.compilation->ops)
      if (!op.fallback.empty() && !figure(op)) require_complete(request, {.lacking = &op});
    if (request.detail == Detail::kParts) add_parts_outside_ops(request, *total - result.value, result);
    result.value = *total;
  };
  return {std::move(info), op_filter_keys(),
          [=](const ReportData& report) { return whole_of(report) || any_op_has(report, figure); }, measure};
}

MetricSource phase_sum(const char* name, Cycles PhaseCycles::* phase, const char* description) {
  const auto of = [phase](const auto& record) {
    return as_number(record.phases ? std::optional((*record.phases).*phase) : std::nullopt);
  };
  MetricSource source = op_sum({.name = name, .unit = Unit::kCycles, .description = description}, of, of);
  source.present = [](const ReportData& report) {
    return report.compilation &&
           (report.compilation->phases ||
            std::ranges::any_of(report.compilation->ops, [](const OpRecord& op) { return op.phases.has_value(); }));
  };
  return source;
}

// A function runs within its caller's registers and shared memory, so it need not have figures of its own.
MetricSource op_extreme(const MetricInfo& info, const OpFigure& figure) {
  const auto measure = [=](const MetricRequest& request, Measurement& result) {
    const bool is_max = info.combine == Combine::kMax;
    std::optional<double> extreme;
    for (const OpRecord* op : select_ops(request, request.report.compilation->ops, IfNone::kFail)) {
      const auto value = figure(*op);
      if (!value && op->type != kFunctionOpType) require_complete(request, {.lacking = op});
      if (!value) continue;
      if (!extreme || (is_max ? *value > *extreme : *value < *extreme)) extreme = value;
      add_part(request, *op, *value, result);
    }
    if (!extreme) request.fail("none of these ops has a figure for it", "select the kernels that call them");
    result.value = *extreme;
    if (*extreme > 0 || !is_max) result.context = is_max ? "The highest are" : "The lowest are";
  };
  return {info, op_filter_keys(), [=](const ReportData& report) { return any_op_has(report, figure); }, measure};
}

// A graph that passes emptied still has tensors; a report that says nothing of ops has no count.
bool has_graph(const ReportData& report) {
  return report.compilation && (!report.compilation->ops.empty() || !report.compilation->tensors.empty());
}

void count_ops(const MetricRequest& request, Measurement& result) {
  const auto ops = select_ops(request, ops_after(request.report, request.query.filter("after")), IfNone::kEmpty);
  for (const OpRecord* op : ops) add_part(request, *op, 1, result);
  result.value = static_cast<double>(ops.size());
  if (!ops.empty()) result.context = "The ops are";
}

void count_compute_sets(const MetricRequest& request, Measurement& result) {
  const Compilation& compilation = *request.report.compilation;
  const bool by_op = selects_ops(request.query);
  std::unordered_map<std::string_view, const OpRecord*> ops;
  std::unordered_set<std::string_view> with_steps;
  for (const StepRecord& step : compilation.steps) with_steps.insert(step.op);
  for (const OpRecord* op : recorded_ops(request, compilation.ops, select_ops(request, compilation.ops, IfNone::kEmpty),
                                         [&](const OpRecord& each) { return with_steps.contains(each.name); }))
    ops[op->name] = op;
  for (const StepRecord& step : compilation.steps) {
    const auto op = ops.find(step.op);
    const auto names_it = [&](const std::string& glob) { return glob_matches(glob, step.name); };
    if (step.kind != StepKind::kCompute || (by_op && op == ops.end()) || !request.query.admits("name", names_it))
      continue;
    result.value += 1;
    result.parts.push_back({step.name, 1, "compute set", step.op, op == ops.end() ? "" : op->second->module});
  }
  if (result.value > 0) result.context = "The compute sets are";
}

void count_macs(const MetricRequest& request, Measurement& result) {
  const ModelRecord& model = *request.report.model;
  std::vector<OpRecord> ops;
  for (const SourceOp& op : model.ops)
    ops.push_back({.name = op.name,
                   .type = op.type,
                   .module = op.module,
                   .flops = op.uncounted.empty() ? std::optional(Flops{op.macs}) : std::nullopt,
                   .uncounted = op.uncounted,
                   .parent = op.parent,
                   .branch = op.branch,
                   .at_most = op.at_most});
  require_complete(request, add_up(request, ops, [](const OpRecord& op) { return as_number(op.flops); }, result));
  if (request.query.filters.empty()) result.value = static_cast<double>(*model.macs);
}

const std::vector<Cycles>* tile_cycles(const ReportData& report) {
  const bool present =
      report.compilation && report.compilation->tiles && !report.compilation->tiles->compute_cycles.empty();
  return present ? &report.compilation->tiles->compute_cycles : nullptr;
}

void measure_balance(const MetricRequest& request, Measurement& result) {
  const std::vector<Cycles>& cycles = *tile_cycles(request.report);
  const auto busiest = std::ranges::max_element(cycles);
  const double sum = std::accumulate(cycles.begin(), cycles.end(), 0.0, [](double total, Cycles tile) {
    return total + static_cast<double>(tile.count());
  });
  const double mean = sum / static_cast<double>(cycles.size());
  result.value = *busiest == Cycles{} ? 1 : mean / static_cast<double>(busiest->count());
  // Each op's part is the share of the busiest tile's time that it leaves other tiles idle.
  for (const OpRecord& op : request.report.compilation->ops) {
    if (!op.tiles || !op.phases || *busiest == Cycles{}) continue;
    const double idle = 1 - op.tiles->count / static_cast<double>(cycles.size());
    result.parts.push_back(
        {op.name, idle * static_cast<double>(op.phases->compute.count()) / static_cast<double>(busiest->count()),
         op.type, op.name, op.module, str_cat("on ", op.tiles->count, " of ", cycles.size(), " tiles")});
  }
  result.context =
      str_cat("Tile ", busiest - cycles.begin(), " is the busiest, with ", *busiest, ". These ops leave tiles idle");
}

// Its total is given outright, and the remarks account for it.
MetricSource counted_remarks(const MetricInfo& metric) {
  const auto present = [name = metric.name](const ReportData& report) {
    return report.compilation && std::ranges::count(report.compilation->remarks, name, &Remark::metric) > 0;
  };
  const auto measure = [name = metric.name](const MetricRequest& request, Measurement& result) {
    for (const Remark& remark : request.report.compilation->remarks) {
      if (remark.metric != name) continue;
      result.value += 1;
      const bool is_placed = !remark.location.empty();
      result.parts.push_back(
          {.name = is_placed ? remark.location : remark.reason, .value = 1, .note = is_placed ? remark.reason : ""});
    }
    result.context = "They are";
  };
  return {metric, {}, present, measure};
}

MetricSource estimated_time() {
  const OpFigure figure = [](const OpRecord& op) { return op.estimated_seconds; };
  MetricSource source = op_sum({.name = "time.total", .unit = Unit::kSeconds}, figure);
  source.present = [](const ReportData& report) {
    const auto has_estimate = [](const OpRecord& op) { return op.estimated_seconds.has_value(); };
    return report.compilation && std::ranges::any_of(report.compilation->ops, has_estimate);
  };
  source.measure = [sum = source.measure](const MetricRequest& request, Measurement& result) {
    sum(request, result);
    result.place = "as the compiler estimates";
  };
  return source;
}

}  // namespace

void add_estimated_time(MetricSources& sources) { sources.push_back(estimated_time()); }

MetricSource declared_op_metric(const MetricInfo& metric) {
  if (!metric.per_op) return counted_remarks(metric);
  const OpFigure figure = [name = metric.name](const OpRecord& op) {
    return op.metrics.contains(name) ? std::optional(op.metrics.at(name)) : std::nullopt;
  };
  if (metric.combine != Combine::kSum) return op_extreme(metric, figure);
  MetricSource source = op_sum(metric, figure);
  source.info = metric;
  if (metric.name == kFallbackMetric)
    source.measure = [sum = source.measure](const MetricRequest& request, Measurement& result) {
      sum(request, result);
      if (result.value > 0) result.context = "These fell back";
    };
  return source;
}

void add_op_metrics(MetricSources& sources) {
  sources.push_back({{.name = "model.parameters", .description = "elements of the model's weights, as loaded"},
                     {},
                     [](const ReportData& report) { return report.model && report.model->parameters; },
                     [](const MetricRequest& request, Measurement& result) {
                       result.value = static_cast<double>(*request.report.model->parameters);
                     }});
  sources.push_back({{.name = "model.macs",
                      .per_op = true,
                      .description = "multiply-accumulates of the model as loaded, without bias"},
                     {"op", "type", "module"},
                     [](const ReportData& report) {
                       return report.model && (report.model->macs || report.incomplete.contains("model.macs"));
                     },
                     count_macs});
  sources.push_back({{.name = "ops.count", .per_op = true, .description = "ops after passes"},
                     op_filter_keys({"after"}),
                     has_graph,
                     count_ops});
  sources.push_back(
      op_sum({.name = "flops.total", .unit = Unit::kFlops, .description = "FLOPs after passes; a MAC is two"},
             [](const OpRecord& op) { return as_number(op.flops); }));
  sources.push_back(
      op_sum({.name = "bytes.total", .unit = Unit::kBytes, .description = "bytes that ops read and write"},
             [](const OpRecord& op) { return as_number(op.bytes); }));
  MetricSource cycles = op_sum(
      {.name = "cycles.total", .unit = Unit::kCycles, .description = "cycles of one inference"},
      [](const OpRecord& op) { return as_number(op.cycles); },
      [](const Compilation& compilation) { return as_number(compilation.cycles); });
  cycles.present = [](const ReportData& report) {
    return report.compilation &&
           (report.compilation->cycles || report.incomplete.contains("cycles.total") ||
            std::ranges::any_of(report.compilation->ops, [](const OpRecord& op) { return op.cycles.has_value(); }));
  };
  sources.push_back(std::move(cycles));
  sources.push_back(phase_sum("cycles.compute", &PhaseCycles::compute, "cycles in which tiles compute"));
  sources.push_back(
      phase_sum("cycles.exchange", &PhaseCycles::exchange, "cycles in which data moves between tiles or IPUs"));
  sources.push_back(phase_sum("cycles.sync", &PhaseCycles::sync, "cycles in which tiles synchronise"));
  sources.push_back(phase_sum("cycles.host", &PhaseCycles::host, "cycles in which inputs and outputs are streamed"));
  sources.push_back({{.name = "compute_sets.count", .per_op = true, .description = "compute steps of the program"},
                     op_filter_keys({"name"}),
                     [](const ReportData& report) { return report.compilation && !report.compilation->steps.empty(); },
                     count_compute_sets});
  const auto has_tile_cycles = [](const ReportData& report) { return tile_cycles(report) != nullptr; };
  sources.push_back({{.name = "tiles.used", .better = Better::kNeither, .description = "tiles that compute anything"},
                     {},
                     has_tile_cycles,
                     [](const MetricRequest& request, Measurement& result) {
                       for (const Cycles tile : *tile_cycles(request.report)) result.value += tile > Cycles{} ? 1 : 0;
                     }});
  sources.push_back({{.name = "tiles.balance",
                      .unit = Unit::kFraction,
                      .better = Better::kHigher,
                      .description = "mean over maximum of compute cycles per tile"},
                     {},
                     has_tile_cycles,
                     measure_balance});
}

}  // namespace tilecheck
