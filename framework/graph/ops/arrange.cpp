// Ops that copy elements to new places, or make them from nothing.
#include "graph/ops/arrange.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/elements.h"
#include "core/text.h"
#include "core/work.h"
#include "graph/bounds.h"

namespace tilecheck {

PadAmounts pad_amounts(const Node& node) {
  const std::size_t rank = node.shape(0).size();
  Shape all_axes(rank);
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const Shape axes = node.integers_from("axes", 3).value_or(all_axes);
  const Shape pads = node.integers_from("pads", 1).value_or(Shape{});
  node.require(pads.size() == 2 * axes.size(), "pads must have two entries for each axis");
  node.require(
      std::ranges::all_of(pads, [](auto pad) { return pad >= -kMaxTensorElements && pad <= kMaxTensorElements; }),
      "a pad is too large");
  PadAmounts amounts{Shape(rank), Shape(rank)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    amounts.before[node.axis(axes[i], rank)] = pads[i];
    amounts.after[node.axis(axes[i], rank)] = pads[axes.size() + i];
  }
  return amounts;
}

Shape shape_slice(const Node& node) {
  const Shape& dims = node.shape(0);
  const auto index = [&](const char* name, std::int64_t fallback) {
    const std::int64_t value = node.integer(name, fallback);
    return std::clamp<std::int64_t>(value < 0 ? value + std::ssize(dims) : value, 0, std::ssize(dims));
  };
  const std::int64_t start = index("start", 0);
  return {dims.begin() + start, dims.begin() + std::max(start, index("end", std::ssize(dims)))};
}

namespace {

IterationSpace gathers_input(const Node& node) { return gathering_space(node, {0}); }

Types infer_pad(const Node& node) {
  const bool constant = node.choice("mode", {"constant", "reflect", "edge", "wrap"}) == "constant";
  require_same_dtype(node, {0, 2});
  node.require(!node.has_input(2) || node.input(2).elements() <= 1, "the value must be a scalar");
  const PadAmounts amounts = pad_amounts(node);
  TensorType type = node.input(0);
  for (int i = 0; i < type.rank(); ++i) {
    const std::int64_t kept =
        type.shape[i] + std::min<std::int64_t>(0, amounts.before[i]) + std::min<std::int64_t>(0, amounts.after[i]);
    type.shape[i] += amounts.before[i] + amounts.after[i];
    node.require(kept >= 0 && (constant || kept > 0 || type.shape[i] == 0), "nothing is left to pad from");
  }
  return {type};
}

Types infer_tile(const Node& node) {
  const Shape repeats = integers_of(node.constant(1));
  TensorType type = node.input(0);
  node.require(repeats.size() == type.shape.size(), "repeats must have one entry for each dimension");
  for (int i = 0; i < type.rank(); ++i) type.shape[i] = work::times(type.shape[i], repeats[i]);
  return {type};
}

std::int64_t block_size(const Node& node) {
  const std::int64_t size = node.integer("blocksize");
  node.require(node.input(0).rank() == 4 && size > 0 && size < (1 << 16),
               "needs [N, C, H, W] and a positive blocksize");
  return size;
}

Types infer_depth_to_space(const Node& node) {
  node.choice("mode", {"DCR", "CRD"});
  const std::int64_t size = block_size(node);
  const Shape& in = node.shape(0);
  node.require(in[1] % (size * size) == 0, "the channels must divide by the square of blocksize");
  return {{node.input(0).dtype, {in[0], in[1] / (size * size), in[2] * size, in[3] * size}}};
}

Types infer_space_to_depth(const Node& node) {
  const std::int64_t size = block_size(node);
  const Shape& in = node.shape(0);
  node.require(in[2] % size == 0 && in[3] % size == 0, "height and width must divide by blocksize");
  return {{node.input(0).dtype, {in[0], work::times(in[1], size * size), in[2] / size, in[3] / size}}};
}

Types infer_trilu(const Node& node) {
  node.require(node.input(0).rank() >= 2, "needs at least two dimensions");
  node.require(!node.has_input(1) || node.input(1).elements() == 1, "k must be a scalar");
  return same_as_input(node);
}

Types infer_reverse_sequence(const Node& node) {
  const std::int64_t batch = node.integer("batch_axis", 1), time = node.integer("time_axis", 0);
  node.require(node.input(0).rank() >= 2 && (batch == 0 || batch == 1) && time == 1 - batch,
               "batch and time must be axes 0 and 1");
  node.require(node.shape(1) == Shape{node.shape(0)[batch]}, "needs one length for each sequence");
  return same_as_input(node);
}

Types infer_constant_of_shape(const Node& node) {
  node.require(!node.has("value") || node.tensor("value").elements() == 1, "value must have one element");
  return {{node.has("value") ? node.tensor("value").dtype() : DataType::kFloat32, integers_of(node.constant(0))}};
}

Types infer_range(const Node& node) {
  require_same_dtype(node, {0, 1, 2});
  for (const int i : {0, 1, 2}) node.require(node.input(i).elements() == 1, "needs scalars");
  if (has_unknown_statics(node) && !node.has(kBoundAttribute))
    node.unsupported("the length of its result depends on data",
                     str_cat("give the greatest that it can be with --bound ", node.outputs[0]->name, "=N"));
  if (has_unknown_statics(node)) return {{node.input(0).dtype, {node.integer(kBoundAttribute)}}};
  const auto value = [&](int i) { return node.constant(i).values()[0]; };
  const double count = std::ceil((value(1) - value(0)) / value(2));
  node.require(count <= static_cast<double>(kMaxTensorElements) && value(2) != 0,
               "the range is too large or has no end");
  return {{node.input(0).dtype, {static_cast<std::int64_t>(std::max(count, 0.0))}}};
}

Types infer_eye_like(const Node& node) {
  node.require(node.input(0).rank() == 2, "needs a matrix");
  return {{data_type_attribute(node, "dtype", node.input(0).dtype), node.shape(0)}};
}

Types infer_one_hot(const Node& node) {
  node.require(node.input(1).elements() == 1 && node.input(2).elements() == 2, "needs a scalar depth and two values");
  Shape shape = node.shape(0);
  shape.insert(shape.begin() + node.axis(node.integer("axis", -1), shape.size() + 1), integers_of(node.constant(1))[0]);
  return {{node.input(2).dtype, shape}};
}

const OpFamily kArrangeOps(
    "arrange",
    {
        {.name = "Expand",
         .min_inputs = 2,
         .max_inputs = 2,
         .traits = kRearranges,
         .roles = {.statics = {1}},
         .infer =
             [](const Node& node) {
               return Types{
                   {node.input(0).dtype, broadcast_shapes(node, node.shape(0), integers_of(node.constant(1)))}};
             },
         .cost = no_arithmetic,
         .is_copy = always},
        {.name = "Tile",
         .since = 6,
         .min_inputs = 2,
         .max_inputs = 2,
         .traits = kRearranges,
         .roles = {.statics = {1}},
         .infer = infer_tile,
         .cost = no_arithmetic,
         .space = gathers_input,
         .is_copy = always},
        {.name = "Pad",
         .attributes = {"mode", "pads", "value"},
         .since = 2,
         .max_inputs = 4,
         .traits = kRearranges,
         .roles = {.statics = {1, 3}},
         .infer = infer_pad,
         .cost = no_arithmetic,
         .space = gathers_input},
        {.name = "DepthToSpace",
         .attributes = {"blocksize", "mode"},
         .traits = kRearranges,
         .infer = infer_depth_to_space,
         .cost = no_arithmetic,
         .space = gathers_input},
        {.name = "SpaceToDepth",
         .attributes = {"blocksize"},
         .traits = kRearranges,
         .infer = infer_space_to_depth,
         .cost = no_arithmetic,
         .space = gathers_input},
        {.name = "Trilu",
         .attributes = {"upper"},
         .max_inputs = 2,
         .traits = kRearranges,
         .roles = {.indices = {1}},
         .infer = infer_trilu,
         .cost = no_arithmetic,
         .also_in = {kOnnxRuntimeDomain}},
        {.name = "ReverseSequence",
         .attributes = {"batch_axis", "time_axis"},
         .min_inputs = 2,
         .max_inputs = 2,
         .traits = kRearranges,
         .roles = {.indices = {1}},
         .infer = infer_reverse_sequence,
         .cost = no_arithmetic,
         .space = [](const Node& node) { return gathering_space(node, {0, 1}); }},
        {.name = "OneHot",
         .attributes = {"axis"},
         .min_inputs = 3,
         .max_inputs = 3,
         .roles = {.statics = {1}, .indices = {0}},
         .infer = infer_one_hot,
         .cost = no_arithmetic,
         .space = [](const Node& node) { return gathering_space(node, {0, 2}); },
         .index_limit = [](const Node& node) { return integers_of(node.constant(1))[0]; }},
        {.name = "ConstantOfShape",
         .attributes = {"value"},
         .traits = kFills,
         .roles = {.statics = {0}},
         .infer = infer_constant_of_shape,
         .cost = no_arithmetic},
        {.name = "Range",
         .attributes = {"stash_type"},
         .min_inputs = 3,
         .max_inputs = 3,
         .traits = kKeepsPrecision,
         .roles = {.statics = {0, 1, 2}},
         .infer = infer_range,
         .cost = no_arithmetic,
         .sized_by_data = has_unknown_statics},
        {.name = "EyeLike",
         .attributes = {"dtype", "k"},
         .traits = kShapeOnly,
         .infer = infer_eye_like,
         .cost = no_arithmetic},
        {.name = "Shape",
         .attributes = {"end", "start"},
         .traits = kShapeOnly,
         .roles = {.unsized = {0}},
         .infer = [](const Node& node) { return Types{{DataType::kInt64, {std::ssize(shape_slice(node))}}}; },
         .cost = no_arithmetic},
        {.name = "Size",
         .traits = kShapeOnly,
         .infer = [](const Node&) { return Types{{DataType::kInt64, {}}}; },
         .cost = no_arithmetic},
    });

}  // namespace
}  // namespace tilecheck
