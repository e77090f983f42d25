// The figures that follow from a plan.
#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/format.h"
#include "core/text.h"
#include "device_sim/plan.h"
#include "graph/placed_ops.h"

namespace tilecheck::sim {
namespace {

constexpr std::array kCategoryNames{"code", "weights", "activations", "temporary"};

const char* name_of(Category category) { return kCategoryNames[static_cast<int>(category)]; }

// Adds amounts to runs of tiles, and then gives each tile's sum.
template <class T>
class RangeSums {
 public:
  explicit RangeSums(int tiles) : changes_(tiles + 1) {}
  void add(TileRange tiles, T amount) {
    changes_[tiles.first] += amount;
    changes_[tiles.first + tiles.count] -= amount;
  }
  std::vector<T> take() {
    for (std::size_t i = 1; i < changes_.size(); ++i) changes_[i] += changes_[i - 1];
    changes_.pop_back();
    return std::move(changes_);
  }

 private:
  std::vector<T> changes_;
};

Cycles& phase_of(PhaseCycles& phases, StepKind kind) {
  switch (kind) {
    case StepKind::kCompute: return phases.compute;
    case StepKind::kSync: return phases.sync;
    case StepKind::kHost: return phases.host;
    default: return phases.exchange;
  }
}

// With tiles that have only their always-live bytes, to which each run of tiles then adds its own peak.
TileRecords always_live_records(const Plan& plan, int tile_count) {
  RangeSums<Bytes> code(tile_count), weights(tile_count), aligned(tile_count), both(tile_count);
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.always_live()) continue;
    (buffer.category == Category::kCode ? code : weights).add(buffer.tiles, buffer.per_tile);
    both.add(buffer.tiles, buffer.per_tile);
    aligned.add(buffer.tiles, Bytes{round_up(buffer.per_tile.count(), plan.machine.target.alignment)});
  }
  TileRecords tiles{.always_live = both.take(), .with_gaps = aligned.take(), .peak_step = std::vector<int>(tile_count)};
  tiles.without_gaps = tiles.always_live;
  for (const char* name : kCategoryNames) tiles.categories[name].resize(tile_count);
  tiles.categories[name_of(Category::kCode)] = code.take();
  tiles.categories[name_of(Category::kWeights)] = weights.take();
  return tiles;
}

void add_run(const Plan& plan, const TileRun& run, TileRecords& tiles, std::vector<StepRecord>& steps) {
  RangeSums<Bytes> by_step(static_cast<int>(steps.size()));
  for (const auto& [id, address] : run.addresses)
    by_step.add({plan[id].first_step, plan[id].last_step - plan[id].first_step + 1}, plan[id].per_tile);
  const std::vector<Bytes> live = by_step.take();
  const int peak = static_cast<int>(std::ranges::max_element(live) - live.begin());
  Bytes temporary, always_live_sum, always_live_most;
  for (const auto& [id, address] : run.addresses)
    if (plan[id].category == Category::kTemporary && plan[id].first_step <= peak && peak <= plan[id].last_step)
      temporary += plan[id].per_tile;
  std::vector<Bytes>&temporaries = tiles.categories[name_of(Category::kTemporary)],
  &activations = tiles.categories[name_of(Category::kActivations)];
  for (int tile = run.tiles.first; run.tiles.contains(tile); ++tile) {
    always_live_sum += tiles.always_live[tile];
    always_live_most = std::max(always_live_most, tiles.always_live[tile]);
    tiles.without_gaps[tile] += live[peak];
    tiles.with_gaps[tile] += run.extent;
    tiles.peak_step[tile] = peak;
    temporaries[tile] = temporary;
    activations[tile] = live[peak] - temporary;
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    steps[step].live = steps[step].live.value_or(Bytes{}) + always_live_sum + live[step] * run.tiles.count;
    steps[step].live_max_tile = std::max(steps[step].live_max_tile.value_or(Bytes{}), always_live_most + live[step]);
  }
}

// One record for each value that it holds in turn, so that a peak names the tensor that is live then.
void describe_buffer(const Buffer& buffer, std::vector<BufferRecord>& records) {
  records.push_back({.name = buffer.name,
                     .category = name_of(buffer.category),
                     .op = buffer.op != nullptr ? buffer.op->name : "",
                     .type = buffer.value != nullptr ? to_string(buffer.value->type) : "",
                     .bytes = buffer.per_tile * buffer.tiles.count,
                     .tiles = buffer.tiles,
                     .always_live = buffer.always_live(),
                     .first_step = buffer.always_live() ? 0 : buffer.first_step,
                     .last_step = buffer.always_live() ? 0 : buffer.last_step});
  for (const auto& [step, value] : buffer.heirs) {
    BufferRecord heir = records.back();
    records.back().last_step = step - 1;
    heir.name = value->name;
    heir.op = value->producer->name;
    heir.type = to_string(value->type);
    heir.first_step = step;
    records.push_back(std::move(heir));
  }
}

void describe_memory(const Plan& plan, Compilation& compilation) {
  std::size_t records = 0;
  for (const Buffer& buffer : plan.buffers) records += 1 + buffer.heirs.size();
  reserve_maybe_huge(compilation.buffers, records);
  for (const Buffer& buffer : plan.buffers)
    if (!buffer.is_bundle()) describe_buffer(buffer, compilation.buffers);
  TileRecords& tiles = compilation.tiles.emplace(always_live_records(plan, plan.machine.ipus * plan.machine.tiles));
  for (const TileRun& run : plan.runs) add_run(plan, run, tiles, compilation.steps);
  compilation.fits = std::ranges::max(tiles.with_gaps) <= Bytes{plan.machine.target.bytes_per_tile};
}

// Shares each stream's cycles out by bytes, rounded so that they add up.
ValueMap<Cycles> host_cycles_of(const Plan& plan) {
  ValueMap<Cycles> cycles;
  for (const Step& step : plan.steps) {
    if (step.kind != StepKind::kHost) continue;
    double all = 0, so_far = 0;
    for (const Transfer& transfer : step.transfers) all += static_cast<double>(transfer.value->type.bytes().count());
    Cycles given;
    for (const Transfer& transfer : step.transfers) {
      so_far += static_cast<double>(transfer.value->type.bytes().count());
      const Cycles due{all == 0 ? 0 : std::llround(static_cast<double>(step.cycles.count()) * (so_far / all))};
      cycles[transfer.value] += due - std::exchange(given, due);
    }
  }
  return cycles;
}

void warn_of_widening(ReportData& report) {
  const std::vector<OpRecord>& ops = report.compilation->ops;
  const auto widens = [](const OpRecord& op) { return !op.fallback.empty(); };
  if (const auto first = std::ranges::find_if(ops, widens); first != ops.end())
    report.warnings.push_back(str_cat("the operands of ", plural(std::ranges::count_if(ops, widens), "product"),
                                      " are ", first->fallback, ": quantising saves memory there, but no arithmetic"));
}

void describe_tensors(const Graph& graph, const Plan& plan, Compilation& compilation) {
  const ValueMap<Cycles> streamed = host_cycles_of(plan);
  auto record = compilation.tensors.begin();
  graph.for_each_value([&](const Value& value) {
    TensorRecord& tensor = *record++;
    if (streamed.contains(&value)) tensor.host_cycles = streamed.at(&value);
    if (!plan.homes.contains(&value)) return;
    for (const BufferId id : plan.homes.at(&value).buffers) {
      const TileRange tiles = plan[id].tiles, so_far = tensor.tiles.value_or(tiles);
      const int first = std::min(tiles.first, so_far.first);
      tensor.tiles = {first, std::max(tiles.first + tiles.count, so_far.first + so_far.count) - first};
    }
  });
}

// Gives each op its cycles and tiles, from the plan of the graph or body that it is in.
class OpTimer {
 public:
  OpTimer(const Graph& graph, std::vector<OpRecord>& records) : placed_(placed_ops(graph)), records_(records) {
    indices_.reserve(placed_.size());
    for (std::size_t i = 0; i < placed_.size(); ++i) {
      if (placed_[i].node != nullptr) indices_[placed_[i].node] = i;
      if (records[i].uncounted.empty()) records[i].phases = PhaseCycles{};
    }
  }

  void run(const Plan& plan) {
    add_plan(plan);
    for (std::size_t i = 0; i < placed_.size(); ++i) move_to_parents_ipu(i, plan.machine.tiles);
    for (std::size_t i = placed_.size(); i-- > 0;) {
      if (!records_[i].phases) continue;
      const PhaseCycles own = *records_[i].phases;
      records_[i].cycles = own.total();
      // A Loop or an If has steps of its own that stand for its body. An op that was written out has none.
      const auto parent = placed_[i].parent;
      if (!parent || placed_[*parent].node != nullptr || !records_[*parent].phases) continue;
      for (const auto phase : {&PhaseCycles::compute, &PhaseCycles::exchange, &PhaseCycles::sync})
        *records_[*parent].phases.*phase += own.*phase;
    }
  }

 private:
  void add_plan(const Plan& plan) {
    for (const OpPlan& op : plan.ops) {
      OpRecord& record = records_[indices_.at(op.node)];
      record.matrix_unit = op.matrix_unit;
      if (op.widens)
        record.fallback =
            str_cat("widened to float16, as ", plan.machine.target.name, " cannot multiply 8-bit integers");
    }
    for (const Step& step : plan.steps) {
      if (step.op == nullptr) continue;
      const std::size_t index = indices_.at(step.op);
      OpRecord& record = records_[index];
      if (record.phases) phase_of(*record.phases, step.kind) += step.cycles * placed_[index].repeats.value_or(1);
      if (step.kind == StepKind::kCompute) record.tiles = step.tiles;
    }
    for (const auto& [body, of_body] : plan.bodies) add_plan(of_body);
  }

  // A body is planned on a chip of its own.
  void move_to_parents_ipu(std::size_t index, int tiles_per_ipu) {
    std::optional<std::size_t> holder = placed_[index].parent;
    while (holder && placed_[*holder].node == nullptr) holder = placed_[*holder].parent;
    if (holder && records_[index].tiles && records_[*holder].tiles)
      records_[index].tiles->first += records_[*holder].tiles->first / tiles_per_ipu * tiles_per_ipu;
  }

  std::vector<PlacedOp> placed_;
  std::vector<OpRecord>& records_;
  std::pmr::monotonic_buffer_resource arena_{huge_page_memory()};
  std::pmr::unordered_map<const Node*, std::size_t> indices_{&arena_};
};

void describe_cycles(const Graph& graph, const Plan& plan, ReportData& report) {
  Compilation& compilation = *report.compilation;
  RangeSums<Cycles> busy(plan.machine.ipus * plan.machine.tiles);
  PhaseCycles total;
  for (const Step& step : plan.steps) {
    if (total.total().count() > INT64_MAX / 8)
      throw InputError({.what = "the model is too large to plan: it takes more than 10^18 cycles"});
    phase_of(total, step.kind) += step.cycles;
    if (step.kind == StepKind::kCompute) busy.add(step.tiles, step.cycles);
  }
  compilation.tiles->compute_cycles = busy.take();
  OpTimer(graph, compilation.ops).run(plan);
  if (!report.incomplete.contains("flops.total")) {
    compilation.cycles = total.total();
    compilation.phases = total;
    return;
  }
  for (const char* metric : {"cycles.total", "cycles.compute", "cycles.exchange", "cycles.sync", "cycles.host",
                             "tiles.balance", "time.total"})
    report.incomplete[metric] = report.incomplete["flops.total"];
}

}  // namespace

void describe_plan(const Graph& graph, const Plan& plan, ReportData& report) {
  Compilation& compilation = *report.compilation;
  compilation.target = record_of(plan.machine);
  reserve_maybe_huge(compilation.steps, plan.steps.size());
  for (const Step& step : plan.steps)
    compilation.steps.push_back(
        {step.kind, step.name, step.op != nullptr ? step.op->name : "", step.cycles, step.tiles});
  describe_memory(plan, compilation);
  describe_tensors(graph, plan, compilation);
  describe_cycles(graph, plan, report);
  warn_of_widening(report);
}

}  // namespace tilecheck::sim
