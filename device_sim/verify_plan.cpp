#include "device_sim/verify_plan.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/elements.h"
#include "core/text.h"

namespace tilecheck::sim {
namespace {

struct Fault {
  std::string what;
};

void require(bool holds, const Node& node, const char* what) {
  if (!holds) throw Fault{str_cat(node.describe(), ": ", what)};
}

std::int64_t volume(std::span<const Interval> box) {
  std::int64_t points = 1;
  for (const Interval& side : box) points *= side.size();
  return points;
}

bool is_live(const Buffer& buffer, int step) {
  return buffer.always_live() || (buffer.first_step <= step && step <= buffer.last_step);
}

// The same element, as an index into the input of the view that makes it. Nothing if that is no such view.
std::optional<Shape> index_before_view(const Node& view, const Shape& index) {
  Shape before(view.shape(0).size());
  if (view.def->permutation) {
    const std::vector<int> dims = view.def->permutation(view);
    for (std::size_t i = 0; i < dims.size(); ++i) before[dims[i]] = index[i];
    return before;
  }
  if (!is(view, kKeepsOrder)) return std::nullopt;
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < index.size(); ++i) offset = offset * view.output().shape[i] + index[i];
  for (std::size_t i = before.size(); i-- > 0; offset /= view.shape(0)[i]) before[i] = offset % view.shape(0)[i];
  return before;
}

class Verifier {
 public:
  Verifier(const Graph& graph, const Plan& plan) : graph_(graph), plan_(plan) {
    for (const OpPlan& op : plan.ops) ops_[op.node] = &op;
    for (int step = 0; step < std::ssize(plan.steps); ++step)
      for (const Transfer& transfer : plan.steps[step].transfers) deliveries_[transfer.to] = {step, &transfer};
  }

  void run() const {
    for (const Node& node : graph_.nodes())
      require(ops_.contains(&node) || is(node, kView) || !node.bodies.empty() || node.output().elements() == 0, node,
              "is never computed");
    for (const OpPlan& op : plan_.ops) check_op(op);
    for (int step = 0; step < std::ssize(plan_.steps); ++step) check_transfers(step);
    check_host_link();
    check_addresses();
    for (const auto& [body, plan] : plan_.bodies) Verifier(*body, plan).run();
  }

 private:
  void check_op(const OpPlan& op) const {
    const Node& node = *op.node;
    const IterationSpace space = node.def->space(node);
    const Step& step = plan_.steps[op.compute_step];
    std::vector<Box> boxes;
    for (int tile = step.tiles.first; step.tiles.contains(tile); ++tile) boxes.push_back(op.work.box_on(tile));
    const std::int64_t ways = check_coverage(op, space, boxes);
    require(step.tiles.first % plan_.machine.tiles + step.tiles.count <= plan_.machine.compute_tiles(), node,
            "computes on tiles that are kept for I/O, or on two IPUs");
    std::int64_t most_points = 0, all_points = 0;
    for (int i = 0; i < std::ssize(boxes); ++i) {
      most_points = std::max(most_points, volume(boxes[i]));
      all_points += volume(boxes[i]);
      check_results(op, boxes[i], step.tiles.first + i, ways);
      for (const Box& pass : passes_of(op, boxes[i]))
        for (std::size_t input = 0; input < node.inputs.size(); ++input)
          if (space.inputs[input].read && node.input(input).elements() > 0)
            check_read(op, input, space.inputs[input], pass, step.tiles.first + i);
    }
    const OpCost cost = cost_of(node);
    const double flops = static_cast<double>(cost.macs > 0 ? 2 * cost.macs : cost.flops.count()) *
                         static_cast<double>(most_points) / static_cast<double>(all_points);
    const DataType type = reads_input(node, 0) ? node.input(0).dtype : node.output().dtype;
    require(flops <= static_cast<double>(step.cycles.count()) * plan_.machine.peak_flops_per_tile(type), node,
            "computes faster than the chip's peak");
  }

  // Along each axis the boxes' sides must follow one another from end to end, and every combination must occur once.
  static std::int64_t check_coverage(const OpPlan& op, const IterationSpace& space, const std::vector<Box>& boxes) {
    std::int64_t combinations = 1, ways = 1;
    for (std::size_t axis = 0; axis < space.axes.size(); ++axis) {
      std::set<std::pair<std::int64_t, std::int64_t>> sides;
      for (const Box& box : boxes) sides.emplace(box[axis].begin, box[axis].end);
      std::int64_t reached = 0;
      for (const auto& [begin, end] : sides)
        require(std::exchange(reached, end) == begin, *op.node, "some points are computed twice or never");
      require(reached == std::max<std::int64_t>(1, space.axes[axis].extent), *op.node,
              "some points are never computed");
      require(sides.size() == 1 || space.axes[axis].is_splittable(), *op.node, "an axis is cut that cannot be");
      combinations *= std::ssize(sides);
      if (space.axes[axis].kind == AxisKind::kReduced) ways *= std::ssize(sides);
    }
    std::set<Shape> corners;
    for (const Box& box : boxes) {
      Shape corner;
      for (const Interval& side : box) corner.push_back(side.begin);
      require(corners.insert(corner).second, *op.node, "some points are computed twice");
    }
    require(std::ssize(corners) == combinations, *op.node, "some points are never computed");
    return ways;
  }

  static std::vector<Box> passes_of(const OpPlan& op, const Box& box) {
    if (op.passes.axis < 0) return {box};
    const Interval whole = box[op.passes.axis];
    require(op.passes.count * op.passes.size >= whole.size(), *op.node, "its passes leave some points never computed");
    std::vector<Box> passes;
    for (std::int64_t begin = whole.begin; begin < whole.end; begin += op.passes.size)
      passes.emplace_back(box)[op.passes.axis] = {begin, std::min(whole.end, begin + op.passes.size)};
    return passes;
  }

  void require_room(const Node& node, BufferId id, int tile, int step, std::int64_t bytes, const char* what) const {
    require(id != BufferId::kNone && plan_[id].tiles.contains(tile) && is_live(plan_[id], step) &&
                plan_[id].per_tile.count() >= bytes,
            node, what);
  }

  void check_results(const OpPlan& op, const Box& box, int tile, std::int64_t ways) const {
    const Node& node = *op.node;
    const std::size_t rank = node.output().shape.size();
    const std::int64_t size = element_size(node.output().dtype),
                       in_pass = volume(std::span<const Interval>(passes_of(op, box)[0]).first(rank));
    const std::int64_t share = (volume(std::span(box).first(rank)) + ways - 1) / ways;
    require_room(node, plan_.homes.at(node.outputs[0]).buffers.at(0), tile, op.last_step,
                 bytes_of(node.output().dtype, share).count(), "has no room for its result");
    if (ways == 1) return;
    require_room(node, op.partials, tile, op.compute_step, in_pass * size, "has no room for its partial results");
    require_room(node, op.gathered, tile, op.last_step, in_pass * size, "its partial results are never added up");
    const auto delivery = deliveries_.find(op.gathered);
    require(delivery != deliveries_.end() && delivery->second.first > op.compute_step &&
                delivery->second.first < op.last_step,
            node, "its partial results are never added up");
  }

  void check_read(const OpPlan& op, std::size_t input, const InputAccess& access, const Box& work, int tile) const {
    const Node& node = *op.node;
    const Value& value = *node.inputs[input];
    const Box region = access.gathered > 0 ? Box{} : region_read(access, value.type.shape, work);
    std::int64_t elements = access.gathered > 0 ? std::min(value.type.elements(), access.gathered * volume(work)) : 1;
    for (std::size_t i = 0; i < region.size(); ++i) {
      const DimAccess& dim = access.dims[i];
      elements *= dim.axis < 0
                      ? region[i].size()
                      : std::min(region[i].size(), work[dim.axis].size() *
                                                       (dim.inner_axis < 0 ? dim.taps() : work[dim.inner_axis].size()));
    }
    require_room(node, op.inputs[input], tile, op.compute_step, bytes_of(value.type.dtype, elements).count(),
                 "reads more than its tile holds");
    const auto delivery = deliveries_.find(op.inputs[input]);
    if (delivery != deliveries_.end() && plan_.steps[delivery->second.first].op == &node &&
        plan_.steps[delivery->second.first].kind == StepKind::kExchange)
      return require(delivery->second.first < op.compute_step && delivery->second.second->value == &value, node,
                     "reads an input before it is delivered");
    require(access.gathered == 0, node, "gathers from an input that was not delivered");
    // A box is resident if its corners are: the first, the last, and the far end of each edge from the first.
    for (std::size_t far = 0; far <= region.size() + 1; ++far) {
      Shape corner;
      for (std::size_t i = 0; i < region.size(); ++i)
        corner.push_back(i == far || far > region.size() ? region[i].end - 1 : region[i].begin);
      require(is_resident(value, corner, tile, op.inputs[input]), node,
              "reads an input that is neither resident nor delivered");
    }
  }

  // Follows the element back through views, to the op that computed it or the host stream that brought it.
  bool is_resident(const Value& value, const Shape& index, int tile, BufferId buffer) const {
    if (value.producer != nullptr && is(*value.producer, kView)) {
      const auto before = index_before_view(*value.producer, index);
      return before && is_resident(*value.producer->inputs[0], *before, tile, buffer);
    }
    const TensorPlacement& home = plan_.homes.at(&value);
    if (!home.grid || home.buffers != std::vector{buffer} ||
        (value.producer != nullptr && !ops_.contains(value.producer)))
      return false;
    const Box box = (value.producer != nullptr ? ops_.at(value.producer)->work : *home.grid).box_on(tile);
    for (std::size_t i = 0; i < index.size(); ++i)
      if (index[i] < box[i].begin || index[i] >= box[i].end) return false;
    return true;
  }

  std::set<BufferId> real_buffers(std::vector<BufferId> pending) const {
    std::set<BufferId> seen;
    while (!pending.empty()) {
      const BufferId id = pending.back();
      pending.pop_back();
      if (seen.insert(id).second) pending.insert(pending.end(), plan_[id].members.begin(), plan_[id].members.end());
    }
    std::erase_if(seen, [&](BufferId id) { return plan_[id].is_bundle(); });
    return seen;
  }

  void check_transfers(int index) const {
    const Step& step = plan_.steps[index];
    const auto fail = [&](const char* what) { throw Fault{str_cat("step ", index, ", ", step.name, ": ", what)}; };
    double bytes_per_tile = 0;
    for (const Transfer& transfer : step.transfers) {
      Bytes held;
      for (const BufferId id : real_buffers(transfer.from)) {
        if (!is_live(plan_[id], index)) fail("sends from a buffer that is not live");
        if (step.kind == StepKind::kExchange &&
            plan_[id].tiles.first / plan_.machine.tiles != step.tiles.first / plan_.machine.tiles)
          fail("crosses IPUs without a link");
        held += plan_[id].per_tile * plan_[id].tiles.count;
      }
      const bool is_view =
          transfer.value != nullptr && transfer.value->producer != nullptr && is(*transfer.value->producer, kView);
      if (transfer.value != nullptr && !is_view && index > 0 && held < transfer.value->type.bytes())
        fail("sends a tensor from buffers too small to hold it");
      if (transfer.to == BufferId::kNone) continue;
      if (!is_live(plan_[transfer.to], index)) fail("delivers to a buffer that is not live");
      bytes_per_tile += static_cast<double>(plan_[transfer.to].per_tile.count());
    }
    // Two tiles that receive the same data get it at twice the rate.
    if (step.kind == StepKind::kExchange &&
        bytes_per_tile > 2 * plan_.machine.target.exchange_bytes_per_cycle * static_cast<double>(step.cycles.count()))
      fail("exchanges faster than the chip's peak");
  }

  // However much is overlapped, each inference must have its turn on the link.
  void check_host_link() const {
    double cycles = 0, bytes = 0;
    for (const Step& step : plan_.steps) {
      cycles += static_cast<double>(step.cycles.count());
      for (const Transfer& transfer : step.transfers)
        if (step.kind == StepKind::kHost) bytes += static_cast<double>(transfer.value->type.bytes().count());
    }
    if (cycles < bytes / plan_.machine.target.host_bytes_per_cycle) throw Fault{"it streams faster than the host can"};
  }

  void check_addresses() const {
    std::vector<std::int64_t> tiles_placed(plan_.buffers.size());
    for (const TileRun& run : plan_.runs) {
      auto by_start = run.addresses;
      std::ranges::sort(by_start, {}, [&](const auto& entry) { return plan_[entry.first].first_step; });
      std::vector<std::pair<BufferId, Bytes>> live;
      for (const auto& [id, address] : by_start) {
        const Buffer& buffer = plan_[id];
        tiles_placed[static_cast<int>(id)] += run.tiles.count;
        if (address < Bytes{} || address + buffer.per_tile > run.extent)
          throw Fault{quote(buffer.name) + " lies outside the memory that its tile is said to use"};
        std::erase_if(live, [&](const auto& other) { return plan_[other.first].last_step < buffer.first_step; });
        for (const auto& [other, start] : live)
          if (std::max(address, start) < std::min(address + buffer.per_tile, start + plan_[other].per_tile))
            throw Fault{str_cat(quote(buffer.name), " overlaps ", quote(plan_[other].name), " on tile ",
                                run.tiles.first, " while both are live")};
        live.emplace_back(id, address);
      }
    }
    for (std::size_t i = 0; i < plan_.buffers.size(); ++i)
      if (const Buffer& buffer = plan_.buffers[i];
          !buffer.always_live() && !buffer.is_bundle() && tiles_placed[i] != buffer.tiles.count)
        throw Fault{quote(buffer.name) + " has no address on some tile"};
  }

  const Graph& graph_;
  const Plan& plan_;
  std::unordered_map<const Node*, const OpPlan*> ops_;
  std::unordered_map<BufferId, std::pair<int, const Transfer*>> deliveries_;  // The step that fills each buffer.
};

}  // namespace

std::optional<std::string> plan_fault(const Graph& graph, const Plan& plan) {
  try {
    Verifier(graph, plan).run();
    return std::nullopt;
  } catch (const Fault& fault) {
    return fault.what;
  }
}

}  // namespace tilecheck::sim
