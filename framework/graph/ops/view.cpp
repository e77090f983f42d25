// Ops whose outputs are elements of their inputs, arranged another way.
#include "graph/ops/view.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/elements.h"
#include "core/text.h"
#include "graph/bounds.h"

namespace tilecheck {

std::vector<bool> axis_flags(const Node& node, const Shape& axes, std::size_t rank) {
  std::vector<bool> flags(rank);
  for (const std::int64_t value : axes) {
    const int axis = node.axis(value, rank);
    if (flags[axis]) node.fail(str_cat("axis ", value, " is given twice"));
    flags[axis] = true;
  }
  return flags;
}

std::vector<int> transpose_permutation(const Node& node) {
  const std::size_t rank = node.shape(0).size();
  Shape reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Shape perm = node.integers("perm", reversed);
  node.require(perm.size() == rank, "perm must have one entry for each dimension");
  axis_flags(node, perm, rank);
  std::vector<int> order;
  for (const std::int64_t axis : perm) order.push_back(node.axis(axis, rank));
  return order;
}

std::vector<SliceRange> slice_ranges(const Node& node) {
  const Shape& shape = node.shape(0);
  const auto starts = node.integers_from("starts", 1), ends = node.integers_from("ends", 2);
  node.require(starts && ends, "starts and ends are required");
  Shape all_axes(starts->size());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const Shape axes = node.integers_from("axes", 3).value_or(all_axes);
  const Shape steps = node.integers_from("steps", 4).value_or(Shape(starts->size(), 1));
  node.require(ends->size() == starts->size() && axes.size() == starts->size() && steps.size() == starts->size(),
               "starts, ends, axes and steps must have the same length");
  axis_flags(node, axes, shape.size());

  std::vector<SliceRange> ranges;
  for (const std::int64_t dim : shape) ranges.push_back({.count = dim});
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = node.axis(axes[i], shape.size());
    const std::int64_t dim = shape[axis];
    node.require(steps[i] != 0, "a step is 0");
    if (dim == 0) continue;
    const std::int64_t step = std::clamp(steps[i], -dim, dim), last = step > 0 ? dim : dim - 1;
    const auto from_end = [&](std::int64_t index) { return index < 0 ? index + dim : index; };
    const std::int64_t start = std::clamp<std::int64_t>(from_end((*starts)[i]), 0, last);
    const std::int64_t end = std::clamp<std::int64_t>(from_end((*ends)[i]), step > 0 ? 0 : -1, last);
    ranges[axis] = {start, step, std::max<std::int64_t>(0, (end - start + step - (step > 0 ? 1 : -1)) / step)};
  }
  return ranges;
}

namespace {

Shape reshape(const Node& node) {
  Shape shape = integers_of(node.constant(1));
  const Shape asked = shape;
  const auto refuse = [&] { node.fail(str_cat("cannot reshape ", node.input(0), " to ", shape_text(asked))); };
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] < -1) refuse();
    if (shape[i] != 0 || node.integer("allowzero", 0) != 0) continue;
    if (i >= node.shape(0).size()) refuse();
    shape[i] = node.shape(0)[i];
  }
  if (std::ranges::count(shape, -1) > 1) refuse();
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    if (product(shape) == 0) refuse();
    *open = node.input(0).elements() / product(shape);
  }
  if (product(shape) != node.input(0).elements()) refuse();
  return shape;
}

Shape flatten(const Node& node) {
  const std::span<const std::int64_t> dims = node.shape(0);
  const std::int64_t value = node.integer("axis", 1);
  const std::size_t axis = value == std::ssize(dims) ? dims.size() : node.axis(value, dims.size());
  return {product(dims.first(axis)), product(dims.subspan(axis))};
}

Shape squeeze(const Node& node) {
  const Shape& input = node.shape(0);
  const Shape axes = node.integers_from("axes", 1).value_or(Shape{});
  const std::vector<bool> named = axis_flags(node, axes, input.size());
  Shape shape;
  for (std::size_t i = 0; i < input.size(); ++i) {
    node.require(!named[i] || input[i] == 1, "only a dimension of size 1 can be squeezed");
    if (axes.empty() ? input[i] != 1 : !named[i]) shape.push_back(input[i]);
  }
  return shape;
}

Shape unsqueeze(const Node& node) {
  const auto axes = node.integers_from("axes", 1);
  node.require(axes.has_value(), "axes is required");
  Shape shape;
  auto next = node.shape(0).begin();
  for (const bool added : axis_flags(node, *axes, node.shape(0).size() + axes->size()))
    shape.push_back(added ? 1 : *next++);
  return shape;
}

OpDef reshaping(const char* name, int since, int max_inputs, Shape (*shape_of)(const Node&)) {
  return {.name = name,
          .since = since,
          .max_inputs = max_inputs,
          .traits = kView | kKeepsOrder,
          .roles = {.statics = {1}},
          .infer = [shape_of](const Node& node) { return Types{{node.input(0).dtype, shape_of(node)}}; },
          .cost = no_arithmetic};
}

bool drops_out(const Node& node) { return node.has_input(2) && integers_of(node.constant(2)) != Shape{0}; }

Values compose_dropout(const Node& node, Composer& emit) {
  Value* const x = node.inputs[0];
  require_floating(node);
  Value* ratio = node.has_input(1) ? emit.cast(node.inputs[1], x->type.dtype) : emit.scalar(x->type.dtype, 0.5);
  Attributes seed;
  if (node.has("seed")) seed["seed"] = static_cast<float>(node.integer("seed"));
  Value* kept = emit.op("GreaterOrEqual", {emit.op("RandomUniformLike", {x}, seed), ratio});
  Value* scaled = emit.op("Div", {x, emit.op("Sub", {emit.scalar(x->type.dtype, 1), ratio})});
  return {emit.op("Where", {kept, scaled, emit.scalar(x->type.dtype, 0)}), kept};
}

Types infer_dropout(const Node& node) {
  if (drops_out(node)) node.unsupported("training mode is not supported here", "export the model in evaluation mode");
  return {node.input(0), {node.opset >= 10 ? DataType::kBool : node.input(0).dtype, node.shape(0)}};
}

Types infer_transpose(const Node& node) {
  TensorType type{node.input(0).dtype};
  for (const int axis : transpose_permutation(node)) type.shape.push_back(node.shape(0)[axis]);
  return {type};
}

// The most that a Slice can give if its starts or its ends depend on data.
Shape largest_slice(const Node& node) {
  for (std::size_t i = 1; i < node.inputs.size(); ++i)
    node.require(!node.has_input(i) || (node.input(i).rank() == 1 && node.shape(i) == node.shape(1)),
                 "starts, ends, axes and steps must be lists of one length");
  Shape shape = node.shape(0);
  const bool knows_axes = is_known(node, 3);
  Shape axes(knows_axes ? std::min(node.input(1).elements(), std::int64_t{kMaxRank}) : shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (knows_axes) axes = node.integers_from("axes", 3).value_or(axes);
  Shape steps(axes.size(), 1);
  if (knows_axes && is_known(node, 4)) steps = node.integers_from("steps", 4).value_or(steps);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::int64_t& size = shape[node.axis(axes[i], shape.size())];
    const std::int64_t step = std::max<std::int64_t>(1, std::abs(std::clamp(steps[i], -size, size)));
    size = within_bound(node, (size + step - 1) / step);
  }
  return shape;
}

Types infer_slice(const Node& node) {
  if (has_unknown_statics(node)) return {{node.input(0).dtype, largest_slice(node)}};
  TensorType type{node.input(0).dtype};
  for (const SliceRange& range : slice_ranges(node)) type.shape.push_back(range.count);
  return {type};
}

bool steps_forward(const Node& slice) {
  return std::ranges::all_of(slice_ranges(slice), [](const SliceRange& range) { return range.step == 1; });
}

Types infer_split(const Node& node) {
  const int axis = node.axis(node.integer("axis", 0), node.shape(0).size());
  const std::int64_t dim = node.shape(0)[axis], count = std::ssize(node.outputs);
  Shape sizes = node.integers_from("split", 1).value_or(Shape{});
  if (sizes.empty()) {
    node.require(node.integer("num_outputs", count) == count, "num_outputs is not the number of outputs");
    node.require(node.opset >= 18 || dim % count == 0, "the dimension does not divide evenly among the outputs");
    sizes.assign(count, (dim + count - 1) / count);
    sizes.back() = dim - sizes[0] * (count - 1);
  }
  node.require(std::ssize(sizes) == count &&
                   std::ranges::all_of(sizes, [&](auto size) { return size >= 0 && size <= dim; }) &&
                   std::reduce(sizes.begin(), sizes.end()) == dim,
               "the sizes must be one for each output and add up to the dimension");
  Types types(count, node.input(0));
  for (std::int64_t i = 0; i < count; ++i) types[i].shape[axis] = sizes[i];
  return types;
}

Types infer_concat(const Node& node) {
  TensorType type = node.input(0);
  const int axis = node.axis(node.integer("axis"), type.shape.size());
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    TensorType other = node.input(i);
    node.require(other.rank() == type.rank(), "the ranks differ");
    const std::int64_t added = std::exchange(other.shape[axis], type.shape[axis]);
    node.require(other == type, "the inputs must agree in type and in all dimensions but the axis");
    type.shape[axis] += added;
  }
  return {type};
}

const OpFamily kViewOps("view", {
                                    reshaping("Identity", 1, 1, [](const Node& node) { return node.shape(0); }),
                                    reshaping("Reshape", 5, 2, reshape).with({"allowzero"}),
                                    reshaping("Flatten", 1, 1, flatten).with({"axis"}),
                                    reshaping("Squeeze", 1, 2, squeeze).with({"axes"}),
                                    reshaping("Unsqueeze", 1, 2, unsqueeze).with({"axes"}),
                                    {.name = "Dropout",
                                     .attributes = {"is_test", "ratio", "seed"},
                                     .max_inputs = 3,
                                     .traits = kView | kKeepsOrder,
                                     .roles = {.statics = {2}, .types_only = {1}},
                                     .infer = infer_dropout,
                                     .cost = no_arithmetic,
                                     .compose = compose_dropout,
                                     .is_training = drops_out},
                                    {.name = "Transpose",
                                     .attributes = {"perm"},
                                     .traits = kView,
                                     .infer = infer_transpose,
                                     .cost = no_arithmetic,
                                     .permutation = transpose_permutation},
                                    {.name = "Slice",
                                     .attributes = {"axes", "ends", "starts"},
                                     .max_inputs = 5,
                                     .traits = kView,
                                     .roles = {.statics = {1, 2, 3, 4}},
                                     .infer = infer_slice,
                                     .cost = no_arithmetic,
                                     .is_copy = steps_forward,
                                     .sized_by_data = has_unknown_statics},
                                    {.name = "Split",
                                     .attributes = {"axis", "num_outputs", "split"},
                                     .since = 2,
                                     .max_inputs = 2,
                                     .traits = kView,
                                     .roles = {.statics = {1}},
                                     .infer = infer_split,
                                     .cost = no_arithmetic,
                                     .is_copy = always},
                                    {.name = "Concat",
                                     .attributes = {"axis"},
                                     .since = 4,
                                     .max_inputs = kAnyNumber,
                                     .traits = kView,
                                     .infer = infer_concat,
                                     .cost = no_arithmetic,
                                     .is_copy = always},
                                });

}  // namespace
}  // namespace tilecheck
