#include <algorithm>

#include "core/elements.h"
#include "device_sim/schedule.h"

namespace tilecheck::sim {
namespace {

// The widest type that the op reads, writes or works in.
DataType widest_type(const Node& node) {
  if (is(node, kQuantisedForm)) return DataType::kFloat32;
  DataType type = node.output().dtype;
  if (reads_input(node, 0) && element_size(node.input(0).dtype) > element_size(type)) type = node.input(0).dtype;
  return type;
}

bool follows_axis(const InputAccess& access, int axis) {
  return access.gathered > 0 || std::ranges::count(access.dims, axis, &DimAccess::axis) > 0;
}

}  // namespace

Shape OpToPlan::extents() const {
  Shape sizes;
  for (const Axis& axis : space.axes) sizes.push_back(std::max<std::int64_t>(axis.extent, 1));
  return sizes;
}

double vector_cycles(const Target& target, double elements, DataType type, double flops_per_element) {
  return elements * static_cast<double>(element_size(type)) / target.vector_bytes *
         (1 + std::max(0.0, flops_per_element - 1) * target.cycles_per_further_flop);
}

// The tiles that share some results deal them out evenly, and each adds up its share.
void add_reduction(const Target& target, std::int64_t results, std::int64_t partial_size, Schedule& schedule) {
  if (schedule.ways == 1) return;
  schedule.gathered = Bytes{round_up(results, schedule.ways) * partial_size};
  const auto bytes = static_cast<double>(schedule.gathered.count()),
             passes = static_cast<double>(schedule.passes.count);
  schedule.gather_cycles = passes * bytes / target.exchange_bytes_per_cycle;
  schedule.finish_cycles += passes * (target.reduce_cycles + bytes * target.reduce_cycles_per_byte);
}

Shape even_tile_mapping(const Machine& machine, const OpToPlan& job) {
  const Shape extents = job.extents();
  // A wide window has few results, and yet much to read.
  std::int64_t elements = std::max(product(extents), job.cost.macs);
  for (std::size_t i = 0; i < job.node.inputs.size(); ++i)
    if (!job.space.inputs[i].dims.empty()) elements = std::max(elements, job.node.input(i).elements());
  const double work_bytes = static_cast<double>(elements) * static_cast<double>(element_size(widest_type(job.node)));
  const auto tiles = static_cast<std::int64_t>(std::clamp<double>(
      work_bytes / static_cast<double>(machine.target.least_bytes_per_tile), 1, machine.compute_tiles()));
  // Cutting a reduced axis costs a second step, so that is done only if the results alone would leave most tiles idle.
  const bool cuts_reduced = job.node.output().elements() * 8 < tiles;
  Shape cut = extents;
  std::vector<double> halos(extents.size());
  for (std::size_t i = 0; i < cut.size(); ++i)
    if (const AxisKind kind = job.space.axes[i].kind;
        kind != AxisKind::kParallel && !(kind == AxisKind::kReduced && cuts_reduced))
      cut[i] = 1;
  for (const InputAccess& access : job.space.inputs)
    for (const DimAccess& dim : access.dims)
      if (dim.axis >= 0 && dim.window > dim.scale)
        halos[dim.axis] = static_cast<double>(dim.window - dim.scale) / static_cast<double>(dim.scale);
  Shape piece = Splitter(cut, halos).piece_for(tiles);
  for (std::size_t i = 0; i < cut.size(); ++i)
    if (cut[i] == 1) piece[i] = extents[i];
  return piece;
}

Schedule schedule_vector_op(const Machine& machine, const OpToPlan& job, Shape piece) {
  const Target& target = machine.target;
  const Node& node = job.node;
  const Shape extents = job.extents();
  Schedule schedule{.piece = piece};
  const double points = static_cast<double>(product(piece)), share = points / static_cast<double>(product(extents));
  for (int axis = 0; axis < std::ssize(piece); ++axis) {
    if (job.space.axes[axis].kind == AxisKind::kReduced) schedule.ways *= divide_up(extents[axis], piece[axis]);
    if (job.space.axes[axis].kind != AxisKind::kSequential) continue;
    schedule.passes = {axis, 1, extents[axis]};
    piece[axis] = 1;
    // Each pass needs the whole last dimension of the results of the pass before.
    const std::int64_t shared = product(schedule.piece) / piece.back() * extents.back();
    schedule.feedback_cycles =
        static_cast<double>(shared * element_size(node.output().dtype)) / target.exchange_bytes_per_cycle;
  }
  const auto passes = static_cast<double>(schedule.passes.count);
  double bytes_read = 0;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const InputAccess& access = job.space.inputs[i];
    const Bytes bytes =
        access.read ? bytes_of(node.input(i).dtype, most_elements_read(access, node.shape(i), piece)) : Bytes{};
    const double times = follows_axis(access, schedule.passes.axis) ? passes : 1;
    schedule.deliveries.push_back(
        {bytes, times * static_cast<double>(bytes.count()) / target.exchange_bytes_per_cycle});
    bytes_read += static_cast<double>(bytes.count());
  }

  const DataType type = widest_type(node);
  const double arithmetic =
      vector_cycles(target, points, type, share * static_cast<double>(job.cost.flops.count()) / points);
  const double products = share * static_cast<double>(job.cost.macs * element_size(type)) / target.vector_mac_bytes;
  schedule.compute_cycles =
      passes * target.vertex_cycles + std::max({arithmetic, products, bytes_read / (2 * target.vector_bytes)});
  const std::int64_t results = product(std::span(piece).first(job.output_rank())),
                     partial_size = std::max<std::int64_t>(4, element_size(type));
  if (schedule.ways > 1) schedule.partials = Bytes{results * partial_size};
  add_reduction(target, results, partial_size, schedule);
  return schedule;
}

}  // namespace tilecheck::sim
