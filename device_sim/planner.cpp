// Turns a graph into a program, op by op.
#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <tilecheck/interrupt.h>

#include "core/elements.h"
#include "core/text.h"
#include "device_sim/host_streams.h"
#include "device_sim/program.h"

namespace tilecheck::sim {
namespace {

// The layout in which each tile already holds all that it reads of an input, if the work needs no element twice.
std::optional<Grid> layout_wanted(const Grid& work, const InputAccess& access, const Shape& shape) {
  if (access.gathered > 0 || product(shape) == 0) return std::nullopt;
  Grid layout{work.first_tile, shape, shape, Shape(shape.size(), 1)};
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    const int axis = access.dims[dim].axis;
    if (!access.dims[dim].is_direct() || work.parts(axis) == 1) continue;
    if (work.shape[axis] != shape[dim] || std::ranges::count(access.dims, axis, &DimAccess::axis) > 1)
      return std::nullopt;
    layout.piece[dim] = work.piece[axis];
    layout.tile_stride[dim] = work.tile_stride[axis];
  }
  return layout.tiles().count == work.tiles().count ? std::optional(layout) : std::nullopt;
}

bool same_layout(const Grid& a, const Grid& b) {
  for (std::size_t dim = 0; dim < a.shape.size(); ++dim)
    if (a.piece[dim] != b.piece[dim] || (a.parts(dim) > 1 && a.tile_stride[dim] != b.tile_stride[dim])) return false;
  return a.first_tile == b.first_tile;
}

// The work cut as an input already is, if the op's axes allow that.
std::optional<Grid> work_following(const OpToPlan& job, const InputAccess& access, const Grid& layout) {
  if (access.gathered > 0) return std::nullopt;
  Grid work{layout.first_tile, job.extents(), job.extents(), Shape(job.space.axes.size(), 1)};
  for (std::size_t dim = 0; dim < layout.shape.size(); ++dim) {
    if (layout.parts(dim) == 1) continue;
    const int axis = access.dims[dim].axis;
    if (!access.dims[dim].is_direct() || !job.space.axes[axis].is_splittable()) return std::nullopt;
    work.piece[axis] = layout.piece[dim];
    work.tile_stride[axis] = layout.tile_stride[dim];
  }
  return layout_wanted(work, access, layout.shape) && work.tiles().count == layout.tiles().count ? std::optional(work)
                                                                                                 : std::nullopt;
}

// Equal for ops that are planned alike.
std::string signature_of(const Node& node) {
  std::string key =
      str_cat(node.def->qualified_name(), " ", node.opset, " ", node.activation.op_type(), " ", node.output());
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    key += node.has_input(i) ? str_cat(" ", node.input(i)) : " -";
    if (node.has_input(i) && !reads_input(node, i) && node.inputs[i]->constant &&
        !node.inputs[i]->constant->needs_files() && node.input(i).elements() <= kMaxRank)
      key += join(node.constant(i).values(), ",");
  }
  for (const auto& [name, attribute] : node.attributes) key += str_cat(" ", name, "=", attribute_text(attribute));
  return key;
}

// By signature. A graph shares them with its bodies.
using Schedules = std::unordered_map<std::string, Schedule>;

class Planner {
 public:
  Planner(const Graph& graph, const Machine& machine, Schedules& schedules)
      : graph_(graph), program_(machine), machine_(program_.plan.machine), schedules_(schedules) {}

  Plan run(const std::vector<int>& ipus) {
    program_.plan.homes.reserve(graph_.value_ids());
    reserve_maybe_huge(program_.plan.ops, graph_.nodes().size());
    // An op mostly takes a sync, an exchange and a compute step, and a buffer for its result and one for a copy.
    program_.plan.steps.reserve(3 * graph_.nodes().size() + 2);
    program_.plan.buffers.reserve(2 * graph_.nodes().size());
    program_.add_step(StepKind::kHost, nullptr, "StreamIn", {0, machine_.ipus * machine_.tiles}, 0);
    auto ipu = ipus.begin();
    for (const Node& node : graph_.nodes()) add_node(node, *ipu++);
    add_host_streams(graph_, program_);
    program_.keep_bundles_live();
    place_buffers(program_.plan);
    return std::move(program_.plan);
  }

 private:
  void add_node(const Node& node, int ipu) {
    InterruptScope::stop_if_asked();
    graph_.look_ahead(node);
    if (is(node, kView)) return add_view(node, ipu);
    if (!node.bodies.empty()) return add_control_flow(node, ipu);
    if (node.output().elements() > 0) return add_op(node, ipu);
    for (const Value* output : node.outputs) program_.place(*output, &node, ipu);
  }

  void add_view(const Node& node, int ipu) {
    TensorPlacement home;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (!reads_input(node, i)) continue;
      // A view of a weight needs a copy on its own IPU, or that would cross the links in every inference.
      const Value& input = *node.inputs[i];
      const TensorPlacement& source = program_.is_placed(input) && !input.is_weight()
                                          ? program_.plan.homes.at(&input)
                                          : program_.fetch(input, &node, ipu);
      home.buffers.insert(home.buffers.end(), source.buffers.begin(), source.buffers.end());
      if (source.grid && is(node, kKeepsOrder)) home.grid = source.grid->reshaped(node.output().shape);
      if (source.grid && node.def->permutation) home.grid = source.grid->permuted(node.def->permutation(node));
    }
    home.buffers = program_.bundle(std::move(home.buffers));
    for (const Value* output : node.outputs) {
      program_.plan.homes[output] = home;
      home.grid.reset();
    }
  }

  // A product is planned for its own sake. Any other op stays where its largest input is, if it can.
  std::pair<Grid, Schedule> choose(const OpToPlan& job, const std::string& signature, int ipu) {
    const Node& node = job.node;
    const bool is_product = job.space.product && job.cost.macs > 0;
    for (std::size_t i = 0; i < node.inputs.size() && !is_product; ++i) {
      const TensorPlacement* home = job.space.inputs[i].read && node.input(i).elements() >= product(job.extents())
                                        ? program_.find(*node.inputs[i], ipu)
                                        : nullptr;
      if (const auto work =
              home != nullptr && home->grid ? work_following(job, job.space.inputs[i], *home->grid) : std::nullopt)
        return {*work, schedule_vector_op(machine_, job, work->piece)};
    }
    // The cost of a plug-in's op may depend on what the signature leaves out.
    const auto [known, added] =
        schedules_.try_emplace(is(node, kAnyAttributes) ? str_cat(signature, " ", node.name) : signature);
    if (added)
      known->second = is_product ? schedule_product(machine_, job)
                                 : schedule_vector_op(machine_, job, even_tile_mapping(machine_, job));
    return {Grid::of(program_.first_tile(ipu), job.extents(), known->second.piece), known->second};
  }

  void add_op(const Node& node, int ipu) {
    const OpToPlan job{node, node.def->space(node), cost_of(node)};
    const std::string signature = signature_of(node);
    const auto [work, schedule] = choose(job, signature, ipu);
    OpPlan op{&node, work, schedule.passes, std::vector(node.inputs.size(), BufferId::kNone)};
    op.matrix_unit = schedule.matrix_unit;
    op.widens = job.space.product && machine_.widens(node.input(job.space.product->left).dtype);
    const bool exchanges = deliver_inputs(job, schedule, ipu, op);

    // With several passes the results pile up from the first on. Otherwise they take the place of the inputs.
    const bool direct = schedule.partials == Bytes{};
    if (direct || schedule.passes.count > 1) place_outputs(job, schedule, ipu, op);
    if (!direct)
      op.partials =
          program_.add_buffer(node.name + "/partials", Category::kTemporary, work.tiles(), schedule.partials, &node);
    program_.use_in_next_step(op.inputs);
    op.compute_step = program_.next_step();
    program_.add_step(StepKind::kCompute, &node, node.type.c_str(), work.tiles(), schedule.compute_cycles);
    if (schedule.ways > 1)
      program_.add_exchange(node, "GatherPartials", work.tiles(), schedule.passes.count, schedule.gather_cycles,
                            [&, &s = schedule] {
                              op.gathered = program_.add_buffer(node.name + "/gathered partials", Category::kTemporary,
                                                                op.work.tiles(), s.gathered, &node);
                              return std::vector<Transfer>{{nullptr, {op.partials}, op.gathered}};
                            });
    if (!direct) {
      if (schedule.passes.count == 1) place_outputs(job, schedule, ipu, op);
      program_.use_in_next_step({schedule.ways > 1 ? op.gathered : op.partials});
      for (const Value* output : node.outputs) program_.use_in_next_step(program_.plan.homes.at(output).buffers);
      program_.add_step(StepKind::kCompute, &node, schedule.ways > 1 ? "Reduce" : "Output", work.tiles(),
                        schedule.finish_cycles);
    }
    op.last_step = program_.next_step() - 1;
    if (schedule.passes.count > 1) keep_live_over_passes(op, ipu);
    program_.add_code(node, work.tiles(), signature, exchanges || schedule.ways > 1);
    program_.plan.ops.push_back(std::move(op));
  }

  // The steps of an op with several passes repeat. What a later pass reads, or an earlier one wrote, spans them all.
  void keep_live_over_passes(const OpPlan& op, int ipu) {
    const Node& node = *op.node;
    for (std::size_t i = 0; i < node.inputs.size(); ++i)
      if (reads_input(node, i))
        for (const BufferId id : program_.find(*node.inputs[i], ipu)->buffers)
          program_.plan[id].last_step = op.last_step;
    const bool exchanged = op.compute_step >= 2 && program_.plan.steps[op.compute_step - 2].op == &node &&
                           program_.plan.steps[op.compute_step - 2].kind == StepKind::kSync;
    for (const Value* output : node.outputs)
      for (const BufferId id : program_.plan.homes.at(output).buffers)
        program_.plan[id].first_step = std::min(program_.plan[id].first_step, op.compute_step - (exchanged ? 2 : 0));
  }

  // Fills in op.inputs. True if that took an exchange.
  bool deliver_inputs(const OpToPlan& job, const Schedule& schedule, int ipu, OpPlan& op) {
    const Node& node = job.node;
    std::vector<std::pair<std::size_t, std::vector<BufferId>>> missing;
    double cycles = schedule.feedback_cycles;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (!job.space.inputs[i].read) continue;
      const Value& value = *node.inputs[i];
      // The host streams an input straight to where its first reader wants it, unless that needs it padded.
      const auto wanted = job.space.product && value.producer == nullptr
                              ? std::nullopt
                              : layout_wanted(op.work, job.space.inputs[i], value.type.shape);
      if (wanted && !value.is_weight() && !program_.is_placed(value)) program_.place(value, nullptr, ipu, wanted);
      const TensorPlacement& home = program_.fetch(value, &node, ipu);
      if (wanted && home.grid && same_layout(*wanted, *home.grid)) {
        op.inputs[i] = home.buffers[0];
      } else if (!home.buffers.empty()) {
        missing.emplace_back(i, home.buffers);
        cycles += schedule.deliveries[i].cycles;
      }
    }
    if (missing.empty() && schedule.feedback_cycles == 0) return false;
    program_.add_exchange(node, "Exchange", op.work.tiles(), schedule.passes.count, cycles, [&] {
      std::vector<Transfer> transfers;
      for (const auto& [i, from] : missing) {
        op.inputs[i] = program_.add_buffer(str_cat(node.name, "/copy of ", node.inputs[i]->name), Category::kTemporary,
                                           op.work.tiles(), schedule.deliveries[i].bytes, &node);
        transfers.push_back({node.inputs[i], from, op.inputs[i]});
      }
      return transfers;
    });
    return true;
  }

  void place_outputs(const OpToPlan& job, const Schedule& schedule, int ipu, const OpPlan& op) {
    const Node& node = job.node;
    const auto leading = [&](const Shape& dims) {
      return Shape(dims.begin(), dims.begin() + static_cast<int>(job.output_rank()));
    };
    const Grid layout{op.work.first_tile, node.output().shape, leading(op.work.piece), leading(op.work.tile_stride)};
    const Bytes piece_bytes = bytes_of(node.output().dtype, product(layout.piece));
    const BufferId reused = node.in_place >= 0 ? op.inputs[node.in_place] : BufferId::kNone;
    if (reused != BufferId::kNone && program_.plan[reused].per_tile >= piece_bytes) {
      Buffer& buffer = program_.plan[reused];
      buffer.category = Category::kActivations;
      buffer.heirs.emplace_back(program_.next_step(), node.outputs[0]);
      program_.plan.homes[node.outputs[0]] = {{reused}, layout};
    } else if (schedule.ways == 1) {
      program_.place(*node.outputs[0], &node, ipu, layout);
    } else {
      const Bytes share = bytes_of(node.output().dtype, divide_up(product(layout.piece), schedule.ways));
      program_.plan.homes[node.outputs[0]] = {{program_.add_buffer(node.outputs[0]->name, Category::kActivations,
                                                                   op.work.tiles(), share, &node, node.outputs[0])}};
    }
    for (std::size_t i = 1; i < node.outputs.size(); ++i) program_.place(*node.outputs[i], &node, ipu);
  }

  // A body is planned by itself. Here it is one block: the dearest body's cycles for each trip, and the largest's
  // memory.
  void add_control_flow(const Node& node, int ipu) {
    Machine one_chip = machine_;
    one_chip.ipus = 1;
    one_chip.tiles -= std::exchange(one_chip.io_tiles, 0);
    std::map<StepKind, Cycles> dearest;
    Cycles most;
    Bytes working, resident;
    for (const auto& body : node.bodies) {
      const Plan& plan =
          program_.plan.bodies
              .emplace_back(body.get(), Planner(*body, one_chip, schedules_).run(assign_ipus(*body, 1, {})))
              .second;
      std::map<StepKind, Cycles> phases;
      Cycles total;
      for (const Step& step : plan.steps)
        if (step.kind != StepKind::kHost) phases[step.kind] += step.cycles;
      for (const auto& [kind, cycles] : phases) total += cycles;
      if (total >= most) {
        most = total;
        dearest = phases;
      }
      for (const TileRun& run : plan.runs) working = std::max(working, run.extent);
      const std::unordered_set<const Value*> outer(body->inputs().begin(), body->inputs().end());
      for (const Buffer& buffer : plan.buffers)
        if (buffer.always_live() && !outer.contains(buffer.value)) resident += buffer.per_tile * buffer.tiles.count;
    }
    const TileRange tiles{program_.first_tile(ipu), machine_.compute_tiles()};
    const auto trips = static_cast<double>(node.def->control->trips(node).value_or(1));
    std::vector<BufferId> used;
    for (const Value* input : node.inputs)
      if (input != nullptr) std::ranges::copy(program_.fetch(*input, &node, ipu).buffers, std::back_inserter(used));
    program_.add_buffer(node.name + "/body's weights and code", Category::kWeights, tiles,
                        Bytes{divide_up(resident.count(), tiles.count)}, &node);
    used.push_back(program_.add_buffer(node.name + "/body", Category::kTemporary, tiles, working, &node));
    for (const Value* output : node.outputs)
      std::ranges::copy(program_.place(*output, &node, ipu).buffers, std::back_inserter(used));
    for (const auto& [kind, suffix] : {std::pair{StepKind::kSync, "Sync"},
                                       {StepKind::kExchange, "Exchange"},
                                       {StepKind::kCompute, node.type.c_str()}}) {
      program_.use_in_next_step(used);
      program_.add_step(kind, &node, suffix, tiles, trips * static_cast<double>(dearest[kind].count()));
    }
  }

  const Graph& graph_;
  Program program_;
  const Machine& machine_;
  Schedules& schedules_;
};

}  // namespace

Plan make_plan(const Graph& graph, const Machine& machine, const std::map<std::string, int>& ipu_of_ops) {
  Schedules schedules;
  return Planner(graph, machine, schedules).run(assign_ipus(graph, machine.ipus, ipu_of_ops));
}

}  // namespace tilecheck::sim
