#include "report/validate.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cmath>

#include "core/name_table.h"
#include "core/text.h"
#include "report/metrics.h"
#include "report/nesting.h"
#include "report/number_ranges.h"
#include "report/output_metrics.h"

namespace tilecheck {
namespace {

// The names of a list of records. A reference mostly names the same record as the one before it did, or the next, so
// those two are tried before the table, which in a large report is too large for the cache.
class Names {
 public:
  void reserve(std::size_t count) { table_.reserve(count); }
  bool add(std::string_view name) { return table_.add(name).second; }  // False if it is there already.
  bool empty() const { return table_.entries().empty(); }

  std::vector<std::string> sorted() const {
    std::vector<std::string> names;
    for (const auto& entry : table_.entries()) names.emplace_back(entry.name);
    std::ranges::sort(names);
    return names;
  }

  bool contains(std::string_view name) const {
    const auto& entries = table_.entries();
    for (const std::size_t near : {last_found_, last_found_ + 1}) {
      if (near >= entries.size() || entries[near].name != name) continue;
      last_found_ = near;
      return true;
    }
    const auto* found = table_.find(name);
    if (found != nullptr) last_found_ = found - entries.data();
    return found != nullptr;
  }

 private:
  NameViews table_;
  mutable std::size_t last_found_ = 0;
};

// Where a record is. The text is made only for an error.
struct Path {
  const char* list;
  std::size_t index = std::string::npos;
};

class Validator {
 public:
  Validator(const ReportData& report, const std::string& origin) : report_(report), origin_(origin) {}

  void run() {
    if (report_.device.name.empty()) fail({"device"}, "name", "the device has no name");
    check_numbers(report_, origin_);
    check_declarations();
    check_values({""}, report_.metrics);
    if (report_.model) check_model(*report_.model);
    if (report_.compilation) check_compilation(*report_.compilation);
    if (report_.execution)
      for (std::size_t i = 0; i < report_.execution->runs.size(); ++i)
        check_run({"execution/runs", i}, report_.execution->runs[i]);
  }

  void run_alone(const RunRecord& run) {
    if (report_.compilation) {
      ops_ = unique_names("compilation/ops", report_.compilation->ops);
      step_count_ = std::ssize(report_.compilation->steps);
    }
    check_run({""}, run);
  }

 private:
  [[noreturn]] void fail(Path path, std::string_view key, std::string what, std::string fix = "") const {
    const std::string record = path.index == std::string::npos ? path.list : str_cat(path.list, "/", path.index);
    throw InputError({.where = str_cat(origin_, ": /", record, record.empty() ? "" : "/", key),
                      .what = std::move(what),
                      .fix = std::move(fix)});
  }

  template <class Record>
  Names unique_names(const char* list, const std::vector<Record>& records) const {
    Names names;
    names.reserve(records.size());
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (records[i].name.empty()) fail({list, i}, "name", "the name is empty");
      if (!names.add(records[i].name)) fail({list, i}, "name", quote(records[i].name) + " is used twice");
    }
    return names;
  }

  void check_reference(Path path, const char* key, const std::string& name, const Names& names) const {
    if (name.empty() || names.contains(name)) return;
    fail(path, key, quote(name) + " is not defined in this report", suggest(name, names.sorted()));
  }

  void check_declarations() const {
    unique_names("declaredMetrics", report_.declared_metrics);
    for (std::size_t i = 0; i < report_.declared_metrics.size(); ++i) {
      const std::string& name = report_.declared_metrics[i].name;
      if (!is_metric_name(name))
        fail({"declaredMetrics", i}, "name", quote(name) + " cannot be written in a rule",
             "start with a letter, and use letters, digits, '_' and '.'");
      // A report of the first release may have declared one of the names that came later.
      if (is_built_in_metric(name) && !is_output_metric(name))
        fail({"declaredMetrics", i}, "name", quote(name) + " is built in", "give its value without declaring it");
    }
  }

  void check_values(Path path, const MetricValues& values, bool of_op = false) const {
    for (const auto& [name, value] : values) {
      const auto declared = std::ranges::find(report_.declared_metrics, name, &MetricInfo::name);
      const bool found = declared != report_.declared_metrics.end();
      if (of_op ? !found || !declared->per_op : !found && !is_built_in_metric(name))
        fail(path, "metrics/" + name, "the metric is not declared",
             of_op ? "list it in declaredMetrics with \"perOp\": true" : "list it in declaredMetrics");
    }
  }

  template <class Op>
  void check_nesting(const char* list, const std::vector<Op>& ops) const {
    if (std::ranges::all_of(ops, [](const Op& op) { return op.parent.empty() && op.branch.empty(); })) return;
    NameTable<int> depths;  // Of the parents; 0 until each is met.
    for (const Op& op : ops)
      if (!op.parent.empty()) depths.add(op.parent, 0);
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const Op& op = ops[i];
      if (op.parent.empty() && !op.branch.empty()) fail({list, i}, "branch", "an op without a parent is in no branch");
      const int above = op.parent.empty() ? 0 : depths[op.parent];
      if (!op.parent.empty() && above == 0)
        fail({list, i}, "parent", quote(op.parent) + " is not an earlier op", "list each op after its parent");
      if (above == kMaxOpNesting)
        fail({list, i}, "parent", str_cat("ops are nested more than ", kMaxOpNesting, " deep"));
      if (depths.contains(op.name)) depths[op.name] = above + 1;
    }
  }

  void check_model(const ModelRecord& model) const {
    check_nesting("model/ops", model.ops);
    double sum = 0;
    for (const SourceOp& op : model.ops)
      if (op.parent.empty()) sum += static_cast<double>(op.macs);
    if (model.macs && sum > static_cast<double>(*model.macs) * (1 + 1e-12))
      fail({"model"}, "macs", str_cat("is ", *model.macs, ", but its ops add up to ", sum));
  }

  void check_tiles(Path path, const std::optional<TileRange>& tiles) const {
    if (tiles &&
        (tiles->first < 0 || tiles->count < 1 || (tile_count_ > 0 && tiles->count > tile_count_ - tiles->first)))
      fail(path, "tiles", str_cat(tiles->count, " tiles from tile ", tiles->first, " are not all on the target"));
  }

  void check_phases(Path path, const std::optional<Cycles>& cycles, const std::optional<PhaseCycles>& phases) const {
    if (phases && phases->total() != cycles)
      fail(path, "phases",
           str_cat("add up to ", phases->total(), ", but cycles is ", cycles ? to_string(*cycles) : "absent"));
  }

  void check_step(Path path, const char* key, int step) const {
    if (step < 0 || (step_count_ > 0 && step >= step_count_)) fail(path, key, str_cat("there is no step ", step));
  }

  void check_compilation(const Compilation& compilation) {
    if (const auto& target = compilation.target) {
      if (target->ipus < 1) fail({"compilation/target"}, "ipus", "must be at least 1");
      if (!(target->clock_hz >= 0)) fail({"compilation/target"}, "clockHz", "is negative");
      tile_count_ = std::int64_t{target->ipus} * target->tiles_per_ipu;
    }
    step_count_ = std::ssize(compilation.steps);
    ops_ = unique_names("compilation/ops", compilation.ops);
    unique_names("compilation/passes", compilation.passes);
    check_nesting("compilation/ops", compilation.ops);
    for (std::size_t i = 0; i < compilation.passes.size(); ++i) {
      const auto& ops = compilation.passes[i].ops;
      if (!ops) continue;
      const std::string list = str_cat("compilation/passes/", i, "/ops");
      unique_names(list.c_str(), *ops);
      check_nesting(list.c_str(), *ops);
    }
    check_ops(compilation);
    check_program(compilation);
    check_remarks(compilation.remarks);
    check_memory(compilation);
    if (compilation.tiles) check_tile_records(*compilation.tiles, compilation);
  }

  void check_ops(const Compilation& compilation) const {
    const Names tensors = unique_names("compilation/tensors", compilation.tensors);
    for (std::size_t i = 0; i < compilation.tensors.size(); ++i)
      check_tiles({"compilation/tensors", i}, compilation.tensors[i].tiles);
    double cycles = 0;
    for (std::size_t i = 0; i < compilation.ops.size(); ++i) {
      const OpRecord& op = compilation.ops[i];
      const Path path{"compilation/ops", i};
      if (op.type.empty()) fail(path, "type", "the type is empty");
      if (!tensors.empty()) {
        for (const std::string& name : op.inputs) check_reference(path, "inputs", name, tensors);
        for (const std::string& name : op.outputs) check_reference(path, "outputs", name, tensors);
      }
      if (op.estimated_seconds.value_or(0) < 0) fail(path, "estimatedSeconds", "is negative");
      check_phases(path, op.cycles, op.phases);
      check_tiles(path, op.tiles);
      check_values(path, op.metrics, true);
      if (op.parent.empty()) cycles += static_cast<double>(op.cycles.value_or(Cycles{}).count());
    }
    check_phases({"compilation"}, compilation.cycles, compilation.phases);
    // Where there are steps, they run one after another. Elsewhere ops may overlap, and so add up to more.
    if (compilation.cycles && step_count_ > 0 &&
        cycles > static_cast<double>(compilation.cycles->count()) * (1 + 1e-12))
      fail({"compilation"}, "cycles", str_cat("is ", *compilation.cycles, ", but the ops add up to ", cycles));
  }

  void check_remarks(const std::vector<Remark>& remarks) const {
    MetricValues counts;
    for (std::size_t i = 0; i < remarks.size(); ++i) {
      const auto metric = std::ranges::find(report_.declared_metrics, remarks[i].metric, &MetricInfo::name);
      if (metric == report_.declared_metrics.end() || metric->per_op)
        fail({"compilation/remarks", i}, "metric", quote(remarks[i].metric) + " is not declared",
             "list it in declaredMetrics, without perOp");
      ++counts[remarks[i].metric];
    }
    for (const auto& [name, count] : counts)
      if (const auto total = report_.metrics.find(name); total != report_.metrics.end() && total->second < count)
        fail({""}, "metrics/" + name, str_cat("is ", total->second, ", but ", count, " remarks name it"));
  }

  void check_program(const Compilation& compilation) const {
    double cycles = 0;
    for (std::size_t i = 0; i < compilation.steps.size(); ++i) {
      check_reference({"compilation/steps", i}, "op", compilation.steps[i].op, ops_);
      check_tiles({"compilation/steps", i}, compilation.steps[i].tiles);
      cycles += static_cast<double>(compilation.steps[i].cycles.count());
    }
    if (compilation.cycles && cycles > 0 &&
        std::abs(cycles - static_cast<double>(compilation.cycles->count())) > 1e-12 * cycles)
      fail({"compilation"}, "cycles", str_cat("is ", *compilation.cycles, ", but the steps add up to ", cycles));
  }

  void check_memory(const Compilation& compilation) const {
    const Names spaces = unique_names("compilation/memorySpaces", compilation.memory_spaces);
    for (std::size_t i = 0; i < compilation.memory_spaces.size(); ++i) {
      const MemorySpace& space = compilation.memory_spaces[i];
      if (space.capacity && space.peak > *space.capacity && compilation.fits)
        fail({"compilation/memorySpaces", i}, "peak", "is over the capacity, yet the report says that the model fits",
             "set compilation.fits to false");
      check_step({"compilation/memorySpaces", i}, "peakStep", space.peak_step.value_or(0));
    }
    for (std::size_t i = 0; i < compilation.buffers.size(); ++i) {
      const BufferRecord& buffer = compilation.buffers[i];
      const Path path{"compilation/buffers", i};
      check_reference(path, "op", buffer.op, ops_);
      check_reference(path, "space", buffer.space, spaces);
      check_tiles(path, buffer.tiles);
      check_step(path, "lastStep", buffer.last_step);
      if (buffer.first_step > buffer.last_step) fail(path, "firstStep", "is after lastStep");
    }
  }

  void check_tile_records(const TileRecords& tiles, const Compilation& compilation) const {
    const Path path{"compilation/tiles"};
    if (tile_count_ == 0) fail({"compilation"}, "target", "tile figures need a target with tilesPerIPU");
    const auto check_length = [&](const std::string& key, const auto& list, bool optional) {
      if (std::ssize(list) != tile_count_ && !(optional && list.empty()))
        fail(path, key, str_cat("has ", list.size(), " entries for ", tile_count_, " tiles"));
    };
    check_length("withGaps", tiles.with_gaps, false);
    check_length("withoutGaps", tiles.without_gaps, false);
    check_length("alwaysLive", tiles.always_live, true);
    check_length("peakStep", tiles.peak_step, true);
    check_length("computeCycles", tiles.compute_cycles, true);
    for (const auto& [name, bytes] : tiles.categories) check_length("categories/" + name, bytes, false);

    const Bytes capacity = compilation.target->bytes_per_tile;
    for (std::int64_t tile = 0; tile < tile_count_; ++tile) {
      const Bytes packed = tiles.without_gaps[tile], placed = tiles.with_gaps[tile];
      if (placed < packed) fail(path, str_cat("withGaps/", tile), "is less than the same tile without gaps");
      if (!tiles.always_live.empty() && tiles.always_live[tile] > packed)
        fail(path, str_cat("alwaysLive/", tile), "is more than all that the tile holds");
      if (compilation.fits && capacity > Bytes{} && placed > capacity)
        fail(path, str_cat("withGaps/", tile), "is over the tile's capacity, yet the report says that the model fits",
             "set compilation.fits to false");
      if (!tiles.peak_step.empty()) check_step(path, "peakStep", tiles.peak_step[tile]);
      Bytes rest = packed;
      for (const auto& category : tiles.categories)
        if (rest >= Bytes{}) rest -= category.second[tile];
      if (!tiles.categories.empty() && rest != Bytes{})
        fail(path, "categories", str_cat("do not add up to withoutGaps on tile ", tile));
    }
  }

  void check_run(Path path, const RunRecord& run) const {
    if (run.inferences < 1) fail(path, "inferences", "must be at least 1");
    const auto is_time = [](double seconds) { return seconds >= 0 && std::isfinite(seconds); };
    if (!std::ranges::all_of(run.seconds, is_time)) fail(path, "seconds", "a time is negative or not finite");
    Names timed;
    for (const OpTime& time : run.ops) {
      if (time.op.empty()) fail(path, "ops", "a time names no op");
      if (!timed.add(time.op)) fail(path, "ops", quote(time.op) + " is timed twice", "add its times up");
      if (!ops_.empty()) check_reference(path, "ops", time.op, ops_);
      if (!is_time(time.seconds)) fail(path, "ops", "the time of " + quote(time.op) + " is negative or not finite");
    }
    for (const StepTime& time : run.steps)
      if (time.step < 0 || time.step >= step_count_) fail(path, "steps", str_cat("there is no step ", time.step));
    check_values(path, run.metrics);
  }

  const ReportData& report_;
  const std::string& origin_;
  Names ops_;
  std::int64_t tile_count_ = 0, step_count_ = 0;
};

}  // namespace

void validate(const ReportData& report, const std::string& origin) { Validator(report, origin).run(); }

void validate_run(const ReportData& report, const RunRecord& run, const std::string& origin) {
  Validator(report, origin).run_alone(run);
}

}  // namespace tilecheck
