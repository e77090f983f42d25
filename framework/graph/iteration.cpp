#include "graph/iteration.h"

#include <algorithm>

#include "core/elements.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

std::int64_t start_of(const DimAccess& dim, std::int64_t index) {
  return floor_divide(index * dim.scale + dim.shift, dim.divisor) * dim.block;
}

}  // namespace

Box region_read(const InputAccess& access, const Shape& input, const Box& work) {
  Box region(input.size());
  for (std::size_t i = 0; i < input.size(); ++i) {
    const DimAccess& dim = access.dims[i];
    region[i] = {0, input[i]};
    if (dim.axis < 0) continue;
    const Interval inner = dim.inner_axis < 0 ? Interval{0, dim.window} : work[dim.inner_axis];
    region[i] = {std::max<std::int64_t>(0, start_of(dim, work[dim.axis].begin) + inner.begin),
                 std::min(input[i], start_of(dim, work[dim.axis].end - 1) + inner.end)};
  }
  return region;
}

std::int64_t most_elements_read(const InputAccess& access, const Shape& input, const Shape& piece) {
  if (!access.read) return 0;
  if (access.gathered > 0) return std::min(product(input), access.gathered * product(piece));
  std::int64_t elements = 1;
  for (std::size_t i = 0; i < input.size(); ++i) {
    const DimAccess& dim = access.dims[i];
    if (dim.axis < 0) {
      elements *= input[i];
      continue;
    }
    // Pieces that tile the divisor, or are made of whole divisors, straddle no more blocks than the first does.
    const std::int64_t stride = piece[dim.axis] * dim.scale, span = stride - dim.scale;
    const bool in_step = dim.shift == 0 && stride > 0 && (stride % dim.divisor == 0 || dim.divisor % stride == 0);
    const std::int64_t blocks = (span + (in_step ? 0 : dim.divisor - 1)) / dim.divisor;
    const std::int64_t width = dim.inner_axis < 0 ? dim.window : piece[dim.inner_axis];
    // Windows that are narrower than their spacing skip what lies between them.
    elements *=
        std::min({blocks * dim.block + width, piece[dim.axis] * (dim.inner_axis < 0 ? dim.taps() : width), input[i]});
  }
  return elements;
}

IterationSpace aligned_space(const Node& node, const std::vector<int>& whole) {
  const Shape& output = node.output().shape;
  IterationSpace space;
  for (const std::int64_t extent : output) space.axes.push_back({extent});
  for (const int axis : whole) space.axes[axis].kind = AxisKind::kWhole;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    InputAccess& access = space.inputs.emplace_back();
    if (!reads_input(node, i)) continue;
    access.read = true;
    int axis = static_cast<int>(output.size()) - node.input(i).rank();
    for (const std::int64_t extent : node.shape(i)) {
      const bool follows = axis >= 0 && extent == output[axis] && space.axes[axis].kind == AxisKind::kParallel;
      access.dims.push_back({.axis = follows ? axis : -1});
      ++axis;
    }
  }
  return space;
}

IterationSpace gathering_space(const Node& node, const std::vector<int>& inputs, std::int64_t count) {
  IterationSpace space = aligned_space(node);
  for (const int i : inputs)
    if (reads_input(node, i)) space.inputs[i] = {.read = true, .gathered = std::max<std::int64_t>(count, 1)};
  return space;
}

IterationSpace shared_space(const Node& node) {
  IterationSpace space = aligned_space(node);
  std::int64_t largest = 0;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (!reads_input(node, i)) continue;
    space.inputs[i] = {.read = true, .gathered = 1};
    largest = std::max(largest, node.input(i).elements());
  }
  const std::int64_t results = std::max<std::int64_t>(node.output().elements(), 1);
  if (largest > results) space.axes.push_back({(largest + results - 1) / results, AxisKind::kReduced});
  return space;
}

InputAccess follow(const std::vector<int>& axes) {
  InputAccess access{.read = true};
  for (const int axis : axes) access.dims.push_back({.axis = axis});
  return access;
}

}  // namespace tilecheck
