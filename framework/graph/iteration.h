// How an op's work can be cut up, and what each piece reads. A planner needs to know nothing else about an op.
#pragma once

#include "graph/node.h"

namespace tilecheck {

enum class AxisKind : std::uint8_t {
  kParallel,    // Pieces are independent.
  kReduced,     // Pieces give partial results, which must be combined.
  kWhole,       // It cannot be cut.
  kSequential,  // One index after another, as the time steps of a recurrence.
};

struct Axis {
  std::int64_t extent = 1;
  AxisKind kind = AxisKind::kParallel;

  bool is_splittable() const { return kind == AxisKind::kParallel || kind == AxisKind::kReduced; }
};

// Indices from `begin` up to `end`.
struct Interval {
  std::int64_t begin = 0, end = 0;
  std::int64_t size() const { return end > begin ? end - begin : 0; }
};
using Box = std::vector<Interval>;

// The part of one dimension of an input that index i of an axis reads: `window` elements from
// floor((i * scale + shift) / divisor) * block. With an inner axis, that one's interval takes the place of the window.
struct DimAccess {
  int axis = -1;  // -1 reads the whole dimension.
  std::int64_t scale = 1, shift = 0, divisor = 1, block = 1, window = 1;
  int inner_axis = -1;
  std::int64_t dilation = 1;  // Only every so many elements of the window are read.

  std::int64_t taps() const { return (window - 1) / dilation + 1; }
  bool is_direct() const {
    return axis >= 0 && scale == 1 && shift == 0 && divisor == 1 && block == 1 && window == 1 && inner_axis < 0;
  }
};

struct InputAccess {
  bool read = false;  // Not if the input is omitted, or only decides a shape.
  std::vector<DimAccess> dims{};
  // If above 0, there are no `dims`: each point reads this many elements from places that are not a box.
  std::int64_t gathered = 0;
};

struct IterationSpace {
  std::vector<Axis> axes;  // One for each dimension of the first output, then the reduced ones.
  std::vector<InputAccess> inputs;
  // Set for a sum of products of inputs `left` and `right`, which a matrix unit can do.
  struct Product {
    int left = 0, right = 1;
    std::int64_t taps = 1;  // Multiply-accumulates at each point of the space.
    int group_axis = -1;    // An axis that is groups of `group_size` columns, as a convolution's output channels are.
    std::int64_t group_size = 1;
  };
  std::optional<Product> product{};
};

// The box of an input that a box of the space reads, clipped to the input.
Box region_read(const InputAccess& access, const Shape& input, const Box& work);
// An upper bound on the elements read by any piece of a grid whose pieces have these sizes.
std::int64_t most_elements_read(const InputAccess& access, const Shape& input, const Shape& piece);

// Every output dimension is parallel, except those in `whole`. An input dimension follows the output's dimension at
// the same distance from the end if their sizes agree, and is otherwise read whole.
IterationSpace aligned_space(const Node& node, const std::vector<int>& whole = {});
// As above, but each output element fetches `count` elements of each of the given inputs from anywhere.
IterationSpace gathering_space(const Node& node, const std::vector<int>& inputs, std::int64_t count = 1);
// For an op whose results depend on its whole inputs in no regular way. Those are shared out evenly with the work.
IterationSpace shared_space(const Node& node);
// An access to an input of this shape, whose dimension i follows axes[i], or is read whole where that is -1.
InputAccess follow(const std::vector<int>& axes);

}  // namespace tilecheck
