// Plans matrix products and convolutions. Each is G groups of [M, K] by [K, N], where each letter stands for some axes
// of the op. Every useful way to cut G, K and N is tried, with M taking the tiles that are left.
//
// Example: [512, 256] by [256, 64] on 16 tiles, with K cut 2 ways and N 2 ways, leaves M 4 ways. A tile receives
// [128, 128] of the left operand and [128, 32] of the right, computes [128, 32] partials, and swaps half of them with
// the one other tile that has the same rows and columns.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/elements.h"
#include "device_sim/schedule.h"

namespace tilecheck::sim {
namespace {

// Vector code can beat the matrix unit only where rounding a size up to the unit's would waste most of it.
constexpr std::int64_t kLargestVectorSize = 16;

enum class Method { kDirect, kUnrolled, kVector };

struct Cut {
  std::int64_t parts = 1;
  std::int64_t size = 1;  // Of a piece, in points.
  Shape piece{};
};

// The axes that one letter stands for, and the ways to cut them, from the coarsest on.
struct Role {
  std::vector<int> axes{};
  std::vector<Cut> cuts{};

  std::int64_t size() const { return cuts.front().size; }
  const Cut& finest_within(std::int64_t tiles) const {
    return *std::prev(std::ranges::upper_bound(cuts, tiles, {}, &Cut::parts));
  }
};

// One operand is held in the matrix unit, and the rows of the other stream through it.
struct Candidate {
  int streamed_input, held_input;
  std::int64_t groups, rows, inner, columns;  // On one tile, in one pass.
  std::int64_t ways, column_parts;
  Passes passes{};
};

class ProductPlanner {
 public:
  ProductPlanner(const Machine& machine, const OpToPlan& job)
      : machine_(machine),
        target_(machine.target),
        job_(job),
        product_(*job.space.product),
        extents_(job.extents()),
        piece_(extents_),
        type_(job.node.input(product_.left).dtype),
        stored_size_(machine.widens(type_) ? 2 : element_size(type_)),
        matrix_size_(machine.matrix_element_size(type_)),
        partial_size_(machine.partial_size(type_)),
        unit_columns_(machine.matrix_columns(type_)) {
    assign_roles();
    if (matrix_size_ > 0) methods_.push_back(Method::kDirect);
    if (matrix_size_ > 0 && product_.taps > 1) methods_.push_back(Method::kUnrolled);
    const std::int64_t columns = product_.group_axis >= 0 ? product_.group_size : right_.size();
    if (matrix_size_ == 0 || std::min({left_.size(), inner_.size(), columns}) <= kLargestVectorSize)
      methods_.push_back(Method::kVector);
    trial_.deliveries.resize(job.node.inputs.size());
  }

  Schedule run() {
    budget_ = Bytes{std::llround(machine_.memory_proportion * static_cast<double>(target_.bytes_per_tile))};
    search();
    if (best_score_ != INFINITY) return best_;
    budget_ = least_needed_;
    search();
    return best_;
  }

 private:
  bool reads_axis(int input, int axis) const {
    return std::ranges::count(job_.space.inputs[input].dims, axis, &DimAccess::axis) > 0;
  }

  void assign_roles() {
    for (int axis = 0; axis < std::ssize(extents_); ++axis) {
      if (axis == product_.group_axis || extents_[axis] == 1) continue;
      Role& role = job_.space.axes[axis].kind == AxisKind::kReduced ? inner_
                   : !reads_axis(product_.right, axis)              ? left_
                   : !reads_axis(product_.left, axis)               ? right_
                                                                    : groups_;
      role.axes.push_back(axis);
    }
    for (Role* role : {&groups_, &left_, &inner_, &right_}) list_cuts(*role);
    if (product_.group_axis >= 0) list_group_cuts();
  }

  void list_cuts(Role& role) const {
    Shape extents;
    std::vector<double> halos;
    for (const int axis : role.axes) {
      const auto& dims = job_.space.inputs[product_.left].dims;
      const auto dim = std::ranges::find(dims, axis, &DimAccess::axis);
      extents.push_back(extents_[axis]);
      halos.push_back(dim != dims.end() && dim->window > dim->scale ? 0.25 : 0);  // Enough to prefer square patches.
    }
    Splitter splitter(extents, halos);
    for (const std::int64_t tiles : part_counts(machine_.compute_tiles())) {
      Cut cut{.piece = splitter.piece_for(tiles)};
      for (std::size_t i = 0; i < extents.size(); ++i) cut.parts *= divide_up(extents[i], cut.piece[i]);
      cut.size = product(cut.piece);
      if (role.cuts.empty() || cut.parts > role.cuts.back().parts) role.cuts.push_back(std::move(cut));
      if (role.cuts.back().size == 1) break;
    }
  }

  // A convolution's output channels are groups and columns in one axis. A piece is whole groups, or divides one.
  void list_group_cuts() {
    const std::int64_t extent = extents_[product_.group_axis], size = product_.group_size;
    right_ = {.axes = {product_.group_axis}};
    const auto add = [&](std::int64_t piece) {
      const std::int64_t parts = divide_up(extent, piece);
      if (parts <= machine_.compute_tiles() && (right_.cuts.empty() || parts > right_.cuts.back().parts))
        right_.cuts.push_back({parts, piece, {piece}});
    };
    for (const std::int64_t tiles : part_counts(machine_.compute_tiles())) add(divide_up(extent / size, tiles) * size);
    for (std::int64_t parts = 2; parts <= std::min<std::int64_t>(size, machine_.compute_tiles()); ++parts)
      if (size % parts == 0) add(size / parts);
  }

  void apply(const Role& role, const Cut& cut) {
    for (std::size_t i = 0; i < role.axes.size(); ++i) piece_[role.axes[i]] = cut.piece[i];
  }

  void search() {
    search(left_, right_, product_.left, product_.right);
    if (product_.group_axis < 0) search(right_, left_, product_.right, product_.left);
  }

  void search(const Role& rows, const Role& columns, int streamed_input, int held_input) {
    for (const Cut& g : groups_.cuts) {
      apply(groups_, g);
      for (const Cut& k : inner_.cuts) {
        apply(inner_, k);
        for (const Cut& n : columns.cuts) {
          const std::int64_t tiles_left = machine_.compute_tiles() / (g.parts * k.parts * n.parts);
          if (tiles_left == 0) break;
          const Cut& m = rows.finest_within(tiles_left);
          apply(columns, n);
          apply(rows, m);
          if (is_too_large(least_streamed(streamed_input))) continue;
          for (const Method method : methods_)
            if (method != Method::kDirect || product_.taps == 1 || streamed_input == product_.left)
              try_passes({streamed_input, held_input, g.size, m.size, k.size, n.size, k.parts, n.parts}, columns,
                         method);
        }
      }
    }
  }

  // Whether a plan that needs at least this much is neither within the budget nor the smallest so far.
  bool is_too_large(Bytes temporary) const { return temporary > budget_ && temporary >= least_needed_; }

  // Passes cut the columns, so they shrink the streamed operand only where the columns are groups too.
  Bytes least_streamed(int input) const {
    if (product_.group_axis >= 0) return {};
    return bytes_of(job_.node.input(input).dtype,
                    most_elements_read(job_.space.inputs[input], job_.node.shape(input), piece_));
  }

  // More passes only add cycles once their own overhead exceeds what is left to gain.
  void try_passes(Candidate candidate, const Role& columns, Method method) {
    const double fixed = consider(candidate, method);
    if (columns.axes.empty()) return;
    const int axis = std::ranges::max(columns.axes, {}, [&](int each) { return piece_[each]; });
    const std::int64_t whole = piece_[axis], others = candidate.columns / whole;
    const std::int64_t grain = axis == product_.group_axis               ? product_.group_size
                               : method == Method::kVector || others > 1 ? 1
                                                                         : unit_columns_;
    const std::int64_t all_grains = divide_up(whole, grain);
    for (std::int64_t grains = all_grains; grains > 1;) {
      grains = divide_up(all_grains, divide_up(all_grains, grains * 7 / 8));  // The next smaller even share.
      const std::int64_t size = grains * grain;
      candidate.passes = {axis, size, divide_up(whole, size)};
      if (fixed + static_cast<double>(candidate.passes.count) * target_.pass_cycles >= best_score_) return;
      candidate.columns = others * size;
      consider(candidate, method);
    }
  }

  // Keeps the plan if it is the best so far. Gives its cycles of arithmetic alone, which no more passes can lower.
  double consider(Candidate c, Method method) {
    if (product_.group_axis >= 0 && c.columns > product_.group_size) {
      c.groups = c.columns / product_.group_size;
      c.columns = product_.group_size;
    }
    const std::int64_t taps = method == Method::kUnrolled ? 1 : product_.taps, inner = c.inner * (product_.taps / taps);
    const bool matrix = method != Method::kVector;
    const std::int64_t unit_inner = matrix ? std::max<std::int64_t>(1, target_.matrix_row_bytes / matrix_size_) : 1;
    const std::int64_t padded_inner = round_up(inner, unit_inner),
                       padded_columns = round_up(c.columns, matrix ? unit_columns_ : 1);
    const auto passes = static_cast<double>(c.passes.count);
    const std::int64_t unit_loads = (padded_inner / unit_inner) * (padded_columns / unit_columns_);
    const double cycles_per_load =
        static_cast<double>(2 * std::max<std::int64_t>(matrix_size_, 2) * round_up(c.rows, target_.workers)) +
        target_.matrix_load_cycles;
    const double as_vector_code =
        static_cast<double>(c.rows * inner) * static_cast<double>(c.columns * stored_size_) / target_.vector_mac_bytes;
    const double arithmetic = passes * static_cast<double>(c.groups * taps) *
                              (matrix ? static_cast<double>(unit_loads) * cycles_per_load : as_vector_code);
    const std::int64_t results = c.groups * c.rows * padded_columns;
    if (arithmetic >= best_score_ || is_too_large(Bytes{results * partial_size_})) return arithmetic;

    Schedule& s = trial_;
    s.passes = c.passes;
    s.ways = c.ways;
    s.matrix_unit = matrix;
    s.compute_cycles = arithmetic + target_.product_cycles + (c.passes.count > 1 ? passes * target_.pass_cycles : 0);
    if (method == Method::kUnrolled)
      s.compute_cycles += target_.unroll_cycles_per_byte * static_cast<double>(left_.size() * inner_.size()) *
                          static_cast<double>(group_count() * product_.taps * stored_size_) / machine_.compute_tiles();
    const Bytes delivered = size_deliveries(c, method, padded_inner, inner, padded_columns);
    if (machine_.widens(type_)) s.compute_cycles += passes * widening_cycles();
    s.partials = Bytes{results * partial_size_};
    s.gathered = {};
    s.gather_cycles = 0;
    s.finish_cycles = passes * finish_cycles(static_cast<double>(divide_up(results, c.ways)));
    add_reduction(target_, results, partial_size_, s);
    keep_if_best(std::max(delivered, s.gathered) + s.partials);
    return arithmetic;
  }

  std::int64_t group_count() const {
    return product_.group_axis >= 0 ? extents_[product_.group_axis] / product_.group_size : groups_.size();
  }

  // To convert what a tile receives of both operands, and take their zero points off.
  double widening_cycles() const {
    double elements = 0;
    for (const int i : {product_.left, product_.right})
      elements += static_cast<double>(trial_.deliveries[i].bytes.count()) * 8 / element_bits(job_.node.input(i).dtype);
    return vector_cycles(target_, elements, DataType::kFloat16, 2);
  }

  // Sums of 8-bit integers have 32 bits, and are scaled and rounded at that width.
  double finish_cycles(double results) const {
    const Node& node = job_.node;
    const bool requantises = element_size(node.output().dtype) == 1 && element_size(type_) == 1;
    const auto flops = static_cast<double>(node.activation.flops_per_element() + (node.inputs.size() > 2 ? 1 : 0) +
                                           (requantises ? 2 : 0));
    const DataType type = requantises ? DataType::kFloat32 : node.output().dtype;
    return results * target_.output_cycles_per_element + (flops > 0 ? vector_cycles(target_, results, type, flops) : 0);
  }

  // Buffers are padded as the matrix unit needs them. Gives their total size.
  Bytes size_deliveries(const Candidate& c, Method method, std::int64_t padded_inner, std::int64_t inner,
                        std::int64_t padded_columns) {
    const std::int64_t whole = c.passes.axis < 0 ? 0 : std::exchange(piece_[c.passes.axis], c.passes.size);
    Bytes total;
    for (int i = 0; i < std::ssize(job_.node.inputs); ++i) {
      const InputAccess& access = job_.space.inputs[i];
      if (!access.read) continue;
      auto elements = static_cast<double>(most_elements_read(access, job_.node.shape(i), piece_));
      if (method == Method::kUnrolled && i == product_.left)
        elements =
            std::max(elements, static_cast<double>(c.groups * (i == c.streamed_input ? c.rows : c.columns) * inner));
      if (i == c.streamed_input || i == c.held_input)
        elements = elements * static_cast<double>(padded_inner) / static_cast<double>(inner);
      if (i == c.held_input) elements = elements * static_cast<double>(padded_columns) / static_cast<double>(c.columns);
      const double bytes = std::ceil(std::ceil(elements) * element_bits(job_.node.input(i).dtype) / 8);
      // Tiles that need the same rows pair up, and receive them at twice the rate.
      const double rate = target_.exchange_bytes_per_cycle * (i == c.streamed_input && c.column_parts > 1 ? 2 : 1);
      trial_.deliveries[i] = {Bytes{static_cast<std::int64_t>(bytes)},
                              static_cast<double>(c.passes.count) * bytes / rate};
      total += trial_.deliveries[i].bytes;
    }
    if (c.passes.axis >= 0) piece_[c.passes.axis] = whole;
    return total;
  }

  void keep_if_best(Bytes temporary) {
    least_needed_ = std::min(least_needed_, temporary);
    const double exchanges = static_cast<double>(trial_.passes.count) * (trial_.ways > 1 ? 2 : 1);
    double cycles = exchanges * (target_.sync_cycles + target_.exchange_cycles), delivering = 0;
    for (const Delivery& delivery : trial_.deliveries) delivering += delivery.cycles;
    // Rounded step by step, as the program will be.
    for (const double step : {delivering, trial_.compute_cycles, trial_.gather_cycles, trial_.finish_cycles})
      cycles += std::ceil(step);
    // Plans of nearly the same speed differ severalfold in memory. A price on it settles such ties, and a larger budget
    // still never costs cycles: the plan that it admits has more bytes, so it must have fewer cycles to win.
    cycles += target_.cycles_per_temporary_byte * static_cast<double>(temporary.count());
    if (temporary > budget_ || cycles >= best_score_) return;
    best_score_ = cycles;
    best_ = trial_;
    best_.piece = piece_;
  }

  const Machine& machine_;
  const Target& target_;
  const OpToPlan& job_;
  const IterationSpace::Product& product_;
  Shape extents_, piece_;
  DataType type_;
  std::int64_t stored_size_, matrix_size_, partial_size_, unit_columns_;
  Role groups_, left_, inner_, right_;
  std::vector<Method> methods_;
  Bytes budget_, least_needed_{INT64_MAX};
  Schedule trial_, best_;
  double best_score_ = INFINITY;
};

}  // namespace

Schedule schedule_product(const Machine& machine, const OpToPlan& job) { return ProductPlanner(machine, job).run(); }

}  // namespace tilecheck::sim
