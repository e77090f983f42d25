// Metrics of time: from a run's samples, or from cycles and the clock.
#include <algorithm>

#include "core/name_table.h"
#include "core/text.h"
#include "report/ops.h"
#include "report/quantile.h"

namespace tilecheck {
namespace {

bool is_timed(const RunRecord& run) { return !run.seconds.empty(); }
bool has_op_times(const RunRecord& run) { return !run.ops.empty(); }
// Some tools give the total of a run, and not its samples.
bool has_total(const RunRecord& run) { return is_timed(run) || run.metrics.contains("time.total"); }
bool explains_total(const RunRecord& run) { return is_timed(run) || (has_total(run) && has_op_times(run)); }

auto some_run(bool (*suits)(const RunRecord&)) {
  return
      [=](const ReportData& report) { return report.execution && std::ranges::any_of(report.execution->runs, suits); };
}

// The latest run that suits and has the name asked for, if any was.
const RunRecord& choose_run(const MetricRequest& request, bool (*suits)(const RunRecord&)) {
  const auto name = request.query.filter("run");
  const RunRecord* chosen = nullptr;
  std::vector<std::string> names;
  for (const RunRecord& run : request.report.execution->runs) {
    if (!suits(run)) continue;
    names.push_back(run.name);
    if (!name || run.name == *name) chosen = &run;
  }
  if (chosen == nullptr) request.fail("no timed run is called " + quote(*name), suggest(*name, names));
  return *chosen;
}

bool is_of_some_ops(const Query& query) { return query.filters.size() > (query.filter("run") ? 1U : 0U); }

// A nested op need not have run. One at the top did, so it has a time, or else the ops in it have.
void require_all_timed(const MetricRequest& request, const std::vector<OpRecord>& ops, const OpSelection& wanted,
                       const NameViews& timed) {
  NameViews covered = timed;
  for (auto op = ops.rbegin(); op != ops.rend(); ++op)
    if (covered.contains(op->name)) covered.add(op->parent);
  for (const OpRecord* op : wanted)
    if (op->parent.empty() && !covered.contains(op->name))
      request.fail(
          str_cat("the total is incomplete: the run has no time for op ", quote(op->name), " (", op->type, ")"),
          "select ops that have one, with [op=...] or [type=...]");
}

// The run's times of the ops that pass the filters.
std::vector<Contribution> op_times(const MetricRequest& request, const RunRecord& run, IfNone if_none) {
  std::vector<OpRecord> unlisted;
  const bool listed = request.report.compilation && !request.report.compilation->ops.empty();
  if (!listed && (request.query.mentions("type") || request.query.mentions("module")))
    request.fail("the report does not say what types and modules its ops have", "filter by op=NAME");
  if (!listed)
    for (const OpTime& time : run.ops) unlisted.push_back({.name = time.op});
  const std::vector<OpRecord>& ops = listed ? request.report.compilation->ops : unlisted;
  NameViews timed;
  timed.reserve(run.ops.size());
  for (const OpTime& time : run.ops) timed.add(time.op);
  const auto is_recorded = [&](const OpRecord& op) { return timed.contains(op.name); };
  const OpSelection wanted = select_ops(request, ops, if_none);
  if (if_none == IfNone::kFail && is_of_some_ops(request.query)) require_all_timed(request, ops, wanted, timed);
  NameTable<const OpRecord*> selected;
  selected.reserve(wanted.size());
  for (const OpRecord* op : OpTree(ops).outermost(recorded_ops(request, ops, wanted, is_recorded)))
    selected[op->name] = op;
  std::vector<Contribution> parts;
  parts.reserve(selected.entries().size());
  for (const OpTime& time : run.ops)
    if (const auto* op = selected.find(time.op))
      parts.push_back({time.op, time.seconds, op->value->type, time.op, op->value->module, origin_note(*op->value)});
  return parts;
}

MetricSource measured_time(const char* name, double fraction, const char* description) {
  const bool median = fraction == 0.5;
  const auto measure = [=](const MetricRequest& request, Measurement& result) {
    const RunRecord& run = choose_run(request, median ? has_total : is_timed);
    result.metric.exact = request.report.device.figures != Figures::kMeasured;
    if (median && (request.detail == Detail::kParts || is_of_some_ops(request.query)))
      result.parts = op_times(request, run, IfNone::kFail);
    if (!is_of_some_ops(request.query)) {
      result.value = is_timed(run) ? quantile(run.seconds, fraction) : run.metrics.at(name);
      result.samples = run.seconds;
      return;
    }
    if (result.parts.empty()) request.fail("the run has no time for these ops");
    for (const Contribution& part : result.parts) result.value += part.value;
  };
  return {{.name = name, .unit = Unit::kSeconds, .exact = false, .per_op = median, .description = description},
          median ? op_filter_keys({"run"}) : std::vector<std::string>{"run"},
          some_run(median ? explains_total : is_timed),
          measure};
}

MetricSource time_from_cycles() {
  const auto present = [](const ReportData& report) {
    const auto& compilation = report.compilation;
    return compilation && compilation->target && compilation->target->clock_hz > 0 &&
           (compilation->cycles ||
            std::ranges::any_of(compilation->ops, [](const OpRecord& op) { return op.cycles.has_value(); }));
  };
  const auto measure = [](const MetricRequest& request, Measurement& result) {
    const Measurement cycles = evaluate(request.report, {"cycles.total", request.query.filters}, request.detail);
    const double clock_hz = request.report.compilation->target->clock_hz;
    result.value = cycles.value / clock_hz;
    result.parts = cycles.parts;
    result.at_most = cycles.at_most;
    if (request.report.device.figures == Figures::kMeasured) result.place = "as worked out from cycles";
    for (Contribution& part : result.parts) part.value /= clock_hz;
  };
  return {{.name = "time.total", .unit = Unit::kSeconds, .per_op = true}, op_filter_keys(), present, measure};
}

void count_operators(const MetricRequest& request, Measurement& result) {
  result.parts = op_times(request, choose_run(request, has_op_times), IfNone::kEmpty);
  for (Contribution& part : result.parts) part.value = 1;
  result.value = static_cast<double>(result.parts.size());
}

bool ops_are_kernels(const ReportData& report) {
  return report.compilation && std::ranges::count(report.compilation->ops, kKernelOpType, &OpRecord::type) > 0;
}

void count_kernel_ops(const MetricRequest& request, Measurement& result) {
  for (const OpRecord* op : select_ops(request, request.report.compilation->ops, IfNone::kEmpty))
    if (op->type == kKernelOpType) result.parts.push_back({op->name, 1, op->type, op->name});
  result.value = static_cast<double>(result.parts.size());
  if (result.value > 0) result.context = "The kernels are";
}

void time_kernel_ops(const MetricRequest& request, Measurement& result) {
  // Naming the type makes a kernel without a time an error.
  Query of_kernels = request.query;
  if (!of_kernels.filter("type")) of_kernels.filters.push_back({"type", kKernelOpType});
  result.parts =
      op_times({request.report, of_kernels, request.detail}, choose_run(request, has_op_times), IfNone::kFail);
  for (const Contribution& part : result.parts) result.value += part.value;
}

}  // namespace

void add_kernel_op_metrics(MetricSources& sources) {
  sources.push_back({{.name = "kernels.count", .per_op = true}, op_filter_keys(), ops_are_kernels, count_kernel_ops});
  sources.push_back({{.name = "kernels.time", .unit = Unit::kSeconds, .exact = false, .per_op = true},
                     op_filter_keys(),
                     [](const ReportData& report) { return ops_are_kernels(report) && some_run(has_op_times)(report); },
                     time_kernel_ops});
}

void add_run_metrics(MetricSources& sources) {
  sources.push_back(measured_time("time.total", 0.5, "seconds of one inference or step; the median"));
  sources.push_back(time_from_cycles());
  add_estimated_time(sources);
  sources.push_back(measured_time("time.p90", 0.9, "the 90th percentile of that time"));
  sources.push_back(measured_time("time.p99", 0.99, "the 99th percentile of that time"));
  sources.push_back({{.name = "operators.count", .per_op = true, .description = "operators that ran"},
                     op_filter_keys({"run"}),
                     some_run(has_op_times),
                     count_operators});
}

}  // namespace tilecheck
