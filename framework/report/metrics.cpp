#include "report/metrics.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/format.h"
#include "core/text.h"
#include "report/layers.h"
#include "report/metric_source.h"
#include "report/ops.h"
#include "report/output_metrics.h"
#include "report/timeline/metrics.h"

namespace tilecheck {
namespace {

const MetricSources& built_in_sources() {
  static const MetricSources kSources = [] {
    MetricSources sources;
    add_op_metrics(sources);
    add_memory_metrics(sources);
    add_run_metrics(sources);
    add_output_metrics(sources);
    add_timeline_metrics(sources);
    add_kernel_op_metrics(sources);
    return sources;
  }();
  return kSources;
}

// A total that the report gives outright, or else the latest run that has one.
std::optional<double> given_value(const ReportData& report, const std::string& name,
                                  const std::optional<std::string>& run_name) {
  if (!run_name && report.metrics.contains(name)) return report.metrics.at(name);
  std::optional<double> value;
  if (report.execution)
    for (const RunRecord& run : report.execution->runs)
      if (run.metrics.contains(name) && run.name == run_name.value_or(run.name)) value = run.metrics.at(name);
  return value;
}

// The sources of a metric, whether or not the report has their data.
MetricSources sources_of(const ReportData& report, const std::string& name) {
  MetricSources sources;
  for (const MetricSource& source : built_in_sources())
    if (source.info.name == name) sources.push_back(source);
  for (const MetricInfo& metric : report.declared_metrics)
    if (metric.name == name) sources = {declared_op_metric(metric)};
  return sources;
}

std::vector<std::string> metric_names(const ReportData& report) {
  std::vector<std::string> names;
  for (const MetricInfo& metric : built_in_metrics()) names.push_back(metric.name);
  for (const MetricInfo& metric : report.declared_metrics) names.push_back(metric.name);
  return names;
}

bool has_metric(const ReportData& report, const std::string& name) {
  return given_value(report, name, std::nullopt) ||
         std::ranges::any_of(sources_of(report, name), [&](const MetricSource& s) { return s.present(report); });
}

const Filter* first_unknown_filter(const Query& query, const MetricSource& source) {
  for (const Filter& filter : query.filters)
    if (std::ranges::find(source.filters, filter.key) == source.filters.end()) return &filter;
  return nullptr;
}

void refuse_negated_choice(const MetricRequest& request) {
  for (const char* key : {"after", "per", "run", "space"})
    if (!request.query.exclusions(key).empty())
      request.fail(str_cat("the filter ", quote(key), " chooses one thing, so it cannot be negated"),
                   "write it with =");
}

// Sums over ops know which ops they are of. Any tensor may be what makes a peak.
bool is_planned_for_bounds(const ReportData& report, const std::string& metric) {
  const bool grows = metric.starts_with("memory.") && metric != "memory.weights" && is_built_in_metric(metric);
  return grows && report.compilation && std::ranges::any_of(report.compilation->ops, &OpRecord::at_most);
}

// The source that has the data and takes the filters. Throws if there is none.
const MetricSource& choose_source(const MetricRequest& request, const MetricSources& sources) {
  const MetricSource* present = nullptr;
  for (const MetricSource& source : sources) {
    if (!source.present(request.report)) continue;
    if (first_unknown_filter(request.query, source) == nullptr) return source;
    if (present == nullptr) present = &source;
  }
  if (present != nullptr) {
    const std::string& key = first_unknown_filter(request.query, *present)->key;
    request.fail(str_cat("this report's ", request.query.metric, " has no filter ", quote(key)),
                 present->filters.empty() ? "it takes no filters" : suggest(key, present->filters));
  }
  if (const auto run = request.query.filter("run");
      run && request.query.filters.size() == 1 && given_value(request.report, request.query.metric, std::nullopt))
    request.fail(str_cat("no run called ", quote(*run), " has this metric"), "check the name, or drop the filter");
  if (given_value(request.report, request.query.metric, std::nullopt))
    request.fail("the report gives only the total of this metric", "drop the filter");
  if (is_output_metric(request.query.metric))
    request.fail(
        str_cat("the report (", device_label(request.report.device), ") has no run that was compared with anything"),
        "check a model, with --reference MODEL or with --inputs DIR and --expected DIR");
  request.fail(str_cat("the report (", device_label(request.report.device), ") does not have this metric"),
               "use a device that provides it; `tilecheck metrics FILE` lists what a report has");
}

// A part may name an op of the model, which a compiled op stands for.
void add_locations(const Compilation& compilation, std::vector<Contribution>& parts) {
  std::unordered_map<std::string_view, std::string_view> locations;
  for (const OpRecord& op : compilation.ops) {
    if (op.location.empty()) continue;
    locations[op.name] = op.location;
    for (const std::string& source : op.sources) locations.emplace(source, op.location);
  }
  for (Contribution& part : parts)
    if (const auto found = locations.find(part.op); found != locations.end() && part.location.empty())
      part.location = found->second;
}

}  // namespace

void MetricRequest::fail(std::string what, std::string fix) const {
  throw InputError({.where = to_string(query), .what = std::move(what), .fix = std::move(fix)});
}

std::vector<bool> MetricRequest::admitted_indexes(std::string_view key, std::int64_t count) const {
  std::vector<bool> admitted(count, !query.filter(key));
  for (const bool is_negated : {false, true})
    for (const Filter& filter : query.filters) {
      if (filter.key != key || filter.is_negated != is_negated) continue;
      const auto index = parse_integer(filter.value);
      if (!index || *index < 0 || *index >= count)
        fail(str_cat("there is no ", key, " ", quote(filter.value)), str_cat("use a number from 0 to ", count - 1));
      admitted[*index] = !is_negated;
    }
  return admitted;
}

Measurement evaluate(const ReportData& report, const Query& query, Detail detail) {
  const MetricRequest request{report, query, detail};
  const MetricSources sources = sources_of(report, query.metric);
  if (sources.empty())
    request.fail("unknown metric " + quote(query.metric), suggest(query.metric, metric_names(report)));
  refuse_negated_choice(request);
  const bool of_some_ops = selects_ops(query);
  if (const auto gap = report.incomplete.find(query.metric);
      gap != report.incomplete.end() && !(of_some_ops && sources.front().info.per_op))
    request.fail("the total is incomplete: " + gap->second);

  Measurement result{.metric = sources.front().info};
  const bool unfiltered = query.filters.size() == (query.filter("run") ? 1U : 0U);
  const auto given = unfiltered ? given_value(report, query.metric, query.filter("run")) : std::nullopt;
  const auto has_parts = [&](const MetricSource& source) { return source.present(report); };
  if (!given || (detail == Detail::kParts && query.filters.empty() && std::ranges::any_of(sources, has_parts))) {
    const MetricSource& source = choose_source(request, sources);
    result.metric = source.info;
    try {
      source.measure(request, result);
    } catch (const InputError&) {
      if (!given) throw;
      result.parts.clear();  // Only some ops have a share, but the total stands.
    }
  }
  if (given) result.value = *given;
  if (is_planned_for_bounds(report, query.metric)) result.at_most = true;
  if (result.at_most && !report.unbounded.empty()) request.fail("it has no upper bound: " + report.unbounded);
  if (given && report.device.figures == Figures::kMeasured && is_built_in_metric(query.metric) &&
      !report.metrics.contains(query.metric))
    result.metric.exact = false;
  if (detail == Detail::kValue) return result;
  if (report.compilation && !result.parts.empty()) add_locations(*report.compilation, result.parts);
  std::ranges::stable_sort(result.parts, std::greater{}, &Contribution::value);
  if (result.metric.combine == Combine::kMin) std::ranges::reverse(result.parts);
  return result;
}

MetricValues all_metrics(const ReportData& report) {
  std::vector<Query> queries;
  for (const std::string& name : metric_names(report))
    if (has_metric(report, name) && !report.incomplete.contains(name)) queries.push_back({name});
  if (report.compilation)
    for (const MemorySpace& space : report.compilation->memory_spaces)
      queries.push_back({"memory.peak", {{"space", space.name}}});
  for (Query& query : per_step_queries(report)) queries.push_back(std::move(query));
  MetricValues values;
  for (const Query& query : queries) {
    try {
      const double value = evaluate(report, query, Detail::kValue).value;
      if (!std::isnan(value)) values[to_string(query)] = value;
    } catch (const InputError&) {
      continue;  // Some op has no figure, so there is no total to list. Asking for it by name says which.
    }
  }
  return values;
}

std::vector<MetricInfo> built_in_metrics() {
  std::vector<MetricInfo> metrics;
  for (const MetricSource& source : built_in_sources())
    if (std::ranges::find(metrics, source.info.name, &MetricInfo::name) == metrics.end())
      metrics.push_back(source.info);
  return metrics;
}

bool is_built_in_metric(std::string_view name) {
  return std::ranges::any_of(built_in_sources(), [&](const MetricSource& source) { return source.info.name == name; });
}

bool parts_are_shares(const Measurement& measurement) {
  constexpr double kRounding = 1.001;
  const MetricInfo& metric = measurement.metric;
  double sum = 0;
  for (const Contribution& part : measurement.parts) sum += part.value;
  const bool take_turns = metric.unit == Unit::kBytes && sum > kRounding * measurement.value;
  return metric.combine == Combine::kSum && !parts_are_losses(metric.name) && !take_turns;
}

bool parts_are_losses(std::string_view name) { return name == "tiles.balance"; }

std::string format_value(double value, const MetricInfo& metric) {
  if (std::isnan(value)) return "NaN";
  // What matters of a similarity is in its last digits.
  if (metric.name.starts_with("accuracy.cosine")) return fmt::format("{:.6g}", value);
  switch (metric.unit) {
    case Unit::kBytes: return format_bytes(value);
    case Unit::kCycles: return format_number(value) + (value == 1 ? " cycle" : " cycles");
    case Unit::kSeconds: return format_seconds(value);
    case Unit::kFlops: return format_flops(value);
    case Unit::kFraction: return format_percent(value);
    default: return format_number(value) + (metric.unit_label.empty() ? "" : " " + metric.unit_label);
  }
}

std::string format_difference(double difference, const MetricInfo& metric) {
  if (metric.unit != Unit::kFraction) return format_value(difference, metric);
  const std::string percent = format_percent(difference);
  const std::string points = percent == "0%" ? format_number(100 * difference) : percent.substr(0, percent.size() - 1);
  return points + (points == "1" ? " point" : " points");
}

std::string format_beside(double value, double other, const MetricInfo& metric) {
  std::string text = format_value(value, metric);
  const auto in_full = [](double number) {
    return number == std::round(number) ? format_number(number) : fmt::format("{:.9g}", number);
  };
  if (text != format_value(other, metric) || in_full(value) == in_full(other)) return text;
  switch (metric.unit) {
    case Unit::kBytes: return in_full(value) + " B";
    case Unit::kCycles: return in_full(value) + " cycles";
    case Unit::kSeconds: return in_full(1e3 * value) + " ms";
    case Unit::kFlops: return in_full(value) + " FLOP";
    case Unit::kFraction: return in_full(100 * value) + "%";
    default: return in_full(value) + (metric.unit_label.empty() ? "" : " " + metric.unit_label);
  }
}

std::string format_measurement(const Measurement& measurement) {
  return (measurement.at_most ? "at most " : "") + format_value(measurement.value, measurement.metric);
}

std::string explain(const Measurement& measurement, std::size_t most_parts) {
  const MetricInfo& metric = measurement.metric;
  std::vector<const Contribution*> parts;
  std::vector<LayerPart> places;
  for (const Contribution& part : measurement.parts) {
    if (part.value == 0 && metric.combine != Combine::kMin) continue;
    parts.push_back(&part);
    places.push_back({metric.combine == Combine::kSum ? place_to_fold(part.name, part.kind, part.module) : "",
                      part.kind, part.value});
  }
  std::vector<std::vector<std::string>> rows;
  std::size_t more = parts.size();
  for (const LayerRow& row : fold_layers(places)) {
    if (rows.size() == most_parts) break;
    const Contribution& part = *parts[row.first];
    // The dynamo exporter numbers its ops, so only the module says which layer one is. TorchScript's names are paths.
    const bool adds_module = !part.module.empty() && !part.op.starts_with('/') && part.module != part.op;
    const std::string module = adds_module ? "in " + part.module : "";
    const std::string note = str_cat(module, module.empty() || part.note.empty() ? "" : ", ", part.note);
    rows.push_back({format_value(row.sum, metric), row.name_with(part.name), part.kind,
                    row.count > 1 ? (part.module.empty() ? "" : "in ") + row.places : note, part.location});
    more -= row.count;
  }
  if (rows.empty()) return measurement.context.empty() ? "" : measurement.context + ".\n";
  return str_cat(measurement.context.empty() ? "The largest parts are" : measurement.context, ":\n",
                 format_table(rows, "rllll"), more > 0 ? str_cat("  and ", more, " more\n") : "");
}

std::string device_label(const DeviceRecord& device) { return str_cat(device.name, ", ", device.figures); }

}  // namespace tilecheck
