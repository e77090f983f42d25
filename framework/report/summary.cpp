#include "report/summary.h"

#include <algorithm>

#include "core/format.h"
#include "core/text.h"
#include "report/metrics.h"
#include "report/shortfall.h"
#include "report/timeline/event_times.h"

namespace tilecheck {
namespace {

constexpr std::size_t kMostTypes = 8, kMostRuns = 10, kMostBounds = 8;

std::string indented(const std::string& lines) {
  std::string text;
  for (const std::string_view line : split(lines, '\n'))
    if (!line.empty()) text += str_cat("  ", line, "\n");
  return text;
}

class Summary {
 public:
  explicit Summary(const Report& report) : report_(report), data_(report.data()), metrics_(report.metrics()) {}

  std::string text() {
    const std::string model = data_.model ? data_.model->name : "";
    text_ = str_cat(model.empty() ? "Report" : model, " (", report_.label(), ")\n");
    target();
    graph();
    bounds();
    if (data_.timeline) trace();
    memory();
    execution();
    for (const MetricInfo& metric : data_.declared_metrics) metric_row(metric.name, metric.name, metric.description);
    section("Declared Metrics");
    for (const auto& [metric, reason] : data_.incomplete) rows_.push_back({metric, reason});
    section("Incomplete");
    for (const std::string& warning : data_.warnings) rows_.push_back({warning});
    section("Warnings");
    return text_;
  }

 private:
  void section(const std::string& title, const std::string& after = "") {
    if (!rows_.empty()) text_ += str_cat("\n", title, ":\n", format_table(rows_, "l"), indented(after));
    rows_.clear();
  }

  std::string labelled(const char* title) const {
    return data_.device.figures == Figures::kSimulated ? str_cat(title, " (simulated)") : title;
  }

  void metric_row(const std::string& label, const std::string& query, const std::string& note = "") {
    if (!metrics_.contains(query)) return;
    const Measurement found = evaluate(data_, parse_query(query), Detail::kValue);
    rows_.push_back({label, format_measurement(found), str_cat(found.place, found.place.empty() ? "" : " ", note)});
  }

  void target() {
    if (data_.compilation && data_.compilation->target) {
      const TargetRecord& target = *data_.compilation->target;
      rows_.push_back({"Architecture", target.architecture});
      if (target.tiles_per_ipu > 0) {
        rows_.push_back({"IPUs", format_count(target.ipus)});
        rows_.push_back({"Tiles per IPU", format_count(target.tiles_per_ipu)});
        rows_.push_back({"Memory per tile", to_string(target.bytes_per_tile)});
      }
      if (target.clock_hz > 0) rows_.push_back({"Clock", format_number(target.clock_hz / 1e9) + " GHz"});
    }
    if (!data_.device.hardware.empty()) rows_.push_back({"Hardware", data_.device.hardware});
    for (const auto& [tool, version] : data_.device.versions)
      if (tool != "tilecheck") rows_.push_back({tool, version});
    section("Target");
  }

  std::string op_types() const {
    std::map<std::string, int> counts;
    if (data_.compilation)
      for (const OpRecord& op : data_.compilation->ops) ++counts[op.type];
    std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater{}, &std::pair<std::string, int>::second);
    std::vector<std::string> parts;
    for (const auto& [type, count] : sorted)
      if (parts.size() <= kMostTypes) parts.push_back(parts.size() < kMostTypes ? str_cat(count, " ", type) : "...");
    return join(parts, ", ");
  }

  void graph() {
    metric_row("Parameters", "model.parameters");
    metric_row("MACs", "model.macs");
    metric_row("Ops", "ops.count", op_types());
    metric_row("Work", "flops.total");
    metric_row("Read and written", "bytes.total");
    metric_row("Compute sets", "compute_sets.count");
    std::vector<std::string> passes;
    if (data_.compilation)
      for (const PassRecord& pass : data_.compilation->passes)
        if (!pass.changes.empty()) passes.push_back(str_cat(pass.name, " (", pass.changes.size(), ")"));
    section("Graph", passes.empty() ? "" : "Rewrites: " + join(passes, ", "));
  }

  void bounds() {
    if (!data_.compilation) return;
    const auto& all = data_.compilation->bounds;
    for (const auto& [tensor, most] : all)
      if (rows_.size() < kMostBounds) rows_.push_back({tensor, "at most " + most});
    if (all.size() > kMostBounds) rows_.push_back({str_cat("and ", all.size() - kMostBounds, " more")});
    section("Sizes That Depend on Data", "Lower one with --bound TENSOR=N.");
  }

  void tile_rows(const Compilation& compilation) {
    const TargetRecord& target = *compilation.target;
    for (const auto& category : compilation.tiles->categories)
      rows_.push_back(
          {"  " + category.first,
           format_bytes(evaluate(data_, {"memory.total", {{"category", category.first}}}, Detail::kValue).value)});
    metric_row("Always live", "memory.always_live");
    const double capacity = static_cast<double>(target.bytes_per_tile.count());
    metric_row(
        "Fullest tile", "memory.max_tile",
        capacity > 0 ? str_cat("(", format_percent(metrics_.at("memory.max_tile") / capacity), " of its memory)") : "");
    metric_row("  without gaps", "memory.max_tile_no_gaps");
    for (int ipu = 0; target.ipus > 1 && ipu < target.ipus; ++ipu)
      rows_.push_back({str_cat("IPU ", ipu), format_bytes(report_.metric(str_cat("memory.total[ipu=", ipu, "]"))),
                       "fullest tile " + format_bytes(report_.metric(str_cat("memory.max_tile[ipu=", ipu, "]")))});
    const auto over =
        std::ranges::count_if(compilation.tiles->with_gaps, [&](Bytes b) { return b > target.bytes_per_tile; });
    if (capacity > 0)
      rows_.push_back(
          {"Tiles out of memory", format_count(over), compilation.fits ? "the model fits" : "the model does not fit"});
  }

  void trace() {
    for (const Recording& recording : data_.timeline->recordings)
      rows_.push_back({recording.rank ? str_cat("Rank ", *recording.rank) : "Worker", recording.worker,
                       str_cat(plural(std::ssize(recording.events), "event"), " in ",
                               format_seconds(static_cast<double>(recorded_time(recording)) / 1e9))});
    metric_row("Steps", "steps.count");
    metric_row("Operators", "operators.count");
    metric_row("  host time", "operators.time");
    metric_row("  matrix work", "operators.flops");
    const bool has_kernels = metrics_.contains("kernels.time");
    if (has_kernels) metric_row("Kernels", "kernels.count");
    metric_row("  device time", "kernels.time");
    metric_row("  on tensor cores", "kernels.tensor_cores");
    metric_row("Communication", "communication.time");
    metric_row("  overlapped", "communication.overlap");
    const char* cost = has_kernels ? "kernels.time" : "operators.time";
    section("Trace", metrics_.contains(cost) ? explain(report_.measure(cost)) : "");
  }

  std::string fullest_tile() const {
    Measurement fullest = report_.measure("memory.max_tile");
    fullest.context = replace_all(fullest.context, "The peak", "The fullest tile's peak");
    return explain(fullest);
  }

  void memory() {
    const bool tiled = data_.compilation && data_.compilation->tiles && metrics_.contains("memory.total") &&
                       metrics_.contains("memory.max_tile");
    metric_row("Total", "memory.total");
    if (tiled) tile_rows(*data_.compilation);
    if (!tiled) metric_row("Weights", "memory.weights");
    if (!tiled) metric_row("Temporaries", "memory.transient");
    metric_row("Peak", "memory.peak");
    if (data_.compilation)
      for (const MemorySpace& space : data_.compilation->memory_spaces)
        rows_.push_back(
            {"  " + space.name, to_string(space.peak), space.capacity ? str_cat("of ", *space.capacity) : ""});
    section(labelled("Memory Usage"), tiled ? fullest_tile() : "");
  }

  void execution() {
    metric_row("One inference", "cycles.total");
    for (const std::string phase : {"compute", "exchange", "sync", "host"}) {
      const auto cycles = metrics_.find("cycles." + phase), total = metrics_.find("cycles.total");
      if (cycles != metrics_.end() && total != metrics_.end() && total->second > 0)
        metric_row("  " + phase, cycles->first, format_percent(cycles->second / total->second));
    }
    metric_row("Time", "time.total");
    metric_row("  90th percentile", "time.p90");
    if (!data_.timeline) metric_row("Kernel time", "kernels.time");
    metric_row("Tiles used", "tiles.used");
    metric_row("Tile balance", "tiles.balance");
    const std::vector<RunRecord>& runs = report_.runs();
    if (!runs.empty() || (!rows_.empty() && !data_.timeline))
      rows_.push_back({"Runs", runs.empty() ? "none" : format_count(std::ssize(runs))});
    for (std::size_t i = runs.size() - std::min(runs.size(), kMostRuns); i < runs.size(); ++i)
      rows_.push_back({"  " + quote(runs[i].name), plural(runs[i].inferences, "inference"),
                       runs[i].cycles ? to_string(*runs[i].cycles) : ""});
    const char* time = data_.timeline || metrics_.contains("time.total") ? "time.total" : "kernels.time";
    const char* cost = metrics_.contains("cycles.total") ? "cycles.total" : time;
    section(labelled("Execution"), metrics_.contains(cost) ? explain(report_.measure(cost)) : "");
  }

  const Report& report_;
  const ReportData& data_;
  MetricValues metrics_;
  std::string text_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace

std::string summarise(const Report& report) { return Summary(report).text(); }

std::string describe_out_of_memory(const Report& report) {
  const std::vector<Shortfall> shortfalls = find_shortfalls(report.data());
  if (shortfalls.empty()) return str_cat("Out of memory (", report.label(), "): the report does not say where.\n");
  const auto& [query, place, needed, capacity] = shortfalls.front();
  return str_cat("Out of memory ", place, " (", report.label(), "): it needs ", needed, " and has ", capacity,
                 ", which is ", needed - capacity, " too little.\n", explain(evaluate(report.data(), query), 6));
}

}  // namespace tilecheck
