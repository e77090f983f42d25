// Ops that choose elements by their values, so that the size of the result depends on data. Each gives the most.
#include <algorithm>
#include <bit>

#include "core/work.h"
#include "graph/bounds.h"

namespace tilecheck {
namespace {

// FLOPs to find how much two boxes overlap.
constexpr std::int64_t kOverlapFlops = 12;

Types infer_non_zero(const Node& node) {
  return {{DataType::kInt64, {std::max(node.input(0).rank(), 1), within_bound(node, node.input(0).elements())}}};
}

// The input as the op sees it, which is flat if there is no axis; and the axis along which it chooses.
std::pair<Shape, int> shape_and_axis(const Node& node) {
  if (!node.has("axis")) return {Shape{node.input(0).elements()}, 0};
  return {node.shape(0), node.axis(node.integer("axis"), node.shape(0).size())};
}

Types infer_compress(const Node& node) {
  node.require(node.input(1).dtype == DataType::kBool && node.input(1).rank() == 1,
               "the condition must be a list of bools");
  auto [shape, axis] = shape_and_axis(node);
  shape[axis] = within_bound(node, std::min(shape[axis], node.shape(1)[0]));
  return {{node.input(0).dtype, shape}};
}

Types infer_unique(const Node& node) {
  auto [shape, axis] = shape_and_axis(node);
  const TensorType for_each_input{DataType::kInt64, {shape[axis]}};
  shape[axis] = within_bound(node, shape[axis]);
  const TensorType for_each_result{DataType::kInt64, {shape[axis]}};
  return {{node.input(0).dtype, shape}, for_each_result, for_each_input, for_each_result};
}

std::int64_t comparisons_to_sort(std::int64_t count) {
  return work::times(count, static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(count))));
}

Types infer_suppression(const Node& node) {
  const Shape &boxes = node.shape(0), &scores = node.shape(1);
  require_floating(node, 0);
  require_floating(node, 1);
  node.require(
      boxes.size() == 3 && scores.size() == 3 && boxes[2] == 4 && scores[0] == boxes[0] && scores[2] == boxes[1],
      "needs boxes of [batch, count, 4] and scores of [batch, classes, count]");
  for (const int i : {2, 3, 4})
    node.require(!node.has_input(i) || node.input(i).elements() == 1, "its limits must be scalars");
  std::int64_t per_class = node.has_input(2) ? boxes[1] : 0;
  if (node.has_input(2) && node.inputs[2]->constant && !node.inputs[2]->constant->needs_files())
    per_class = std::clamp<std::int64_t>(integers_of(node.constant(2))[0], 0, per_class);
  return {{DataType::kInt64, {within_bound(node, scores[0] * scores[1] * per_class), 3}}};
}

// Each box that is chosen is compared with all the others.
OpCost suppression_cost(const Node& node) {
  const std::int64_t pairs = work::times(node.output().shape[0], node.shape(0)[1]);
  return {.flops = Flops{std::max(work::times(pairs, kOverlapFlops), comparisons_to_sort(node.input(1).elements()))}};
}

OpDef selection(OpDef def) {
  def.traits |= kKeepsPrecision;
  def.space = shared_space;
  def.sized_by_data = always;
  return def;
}

const OpFamily kSelectOps(
    "sized by data",
    {
        selection({.name = "NonZero", .infer = infer_non_zero, .cost = per_input_element(work::kSimple)}),
        selection({.name = "Compress",
                   .attributes = {"axis"},
                   .min_inputs = 2,
                   .max_inputs = 2,
                   .traits = kRearranges,
                   .infer = infer_compress,
                   .cost = no_arithmetic}),
        selection({.name = "Unique",
                   .attributes = {"axis", "sorted"},
                   .infer = infer_unique,
                   .cost =
                       [](const Node& node) {
                         return OpCost{.flops = Flops{comparisons_to_sort(node.input(0).elements())}};
                       }}),
        selection({.name = "NonMaxSuppression",
                   .attributes = {"center_point_box"},
                   .min_inputs = 2,
                   .max_inputs = 5,
                   .traits = kRanks,
                   .infer = infer_suppression,
                   .cost = suppression_cost}),
    });

}  // namespace
}  // namespace tilecheck
