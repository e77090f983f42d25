// Ops that read or write at indices held in a tensor.
#include <algorithm>

#include "graph/op_def.h"

namespace tilecheck {
namespace {

int axis_of(const Node& node) { return node.axis(node.integer("axis", 0), node.shape(0).size()); }

// Only the elements picked are read, not the whole table.
OpCost gather_cost(const Node& node) { return {.bytes = node.input(1).bytes() + node.output().bytes() * 2}; }

using IndexLimit = std::int64_t (*)(const Node&);

std::int64_t size_of_axis(const Node& node) { return node.shape(0)[axis_of(node)]; }

// Each tuple of indices runs over several dimensions.
std::int64_t least_indexed_size(const Node& node) {
  const auto indexed = std::span(node.shape(0)).subspan(node.integer("batch_dims", 0), node.shape(1).back());
  return indexed.empty() ? 1 : std::ranges::min(indexed);
}

OpDef gather(const char* name, Shape (*shape_of)(const Node&), IndexLimit limit = size_of_axis) {
  return {.name = name,
          .min_inputs = 2,
          .max_inputs = 2,
          .traits = kRearranges,
          .roles = {.indices = {1}},
          .infer =
              [shape_of](const Node& node) {
                require_integers(node, 1);
                return Types{{node.input(0).dtype, shape_of(node)}};
              },
          .cost = gather_cost,
          .space = [](const Node& node) { return gathering_space(node, {0, 1}); },
          .index_limit = limit};
}

OpDef scatter(const char* name, Shape (*updates_shape)(const Node&), IndexLimit limit = size_of_axis) {
  const auto infer = [updates_shape](const Node& node) {
    node.choice("reduction", {"none", "add", "mul", "max", "min"});
    require_integers(node, 1);
    require_same_dtype(node, {0, 2});
    node.require(node.shape(2) == updates_shape(node), "the updates do not match the indices");
    return same_as_input(node);
  };
  const auto cost = [](const Node& node) {
    return OpCost{.flops = Flops{node.text("reduction", "none") == "none" ? 0 : node.input(2).elements()}};
  };
  return {.name = name,
          .min_inputs = 3,
          .max_inputs = 3,
          .roles = {.indices = {1}, .unsized = {1, 2}},
          .infer = infer,
          .cost = cost,
          .space = [](const Node& node) { return gathering_space(node, {1, 2}); },
          .index_limit = limit};
}

Shape gathered_slices(const Node& node) {
  Shape shape = node.shape(0);
  shape.insert(shape.erase(shape.begin() + axis_of(node)), node.shape(1).begin(), node.shape(1).end());
  return shape;
}

Shape gathered_elements(const Node& node) {
  node.require(node.input(0).rank() == node.input(1).rank(), "data and indices must have the same rank");
  for (int i = 0, axis = axis_of(node); i < node.input(0).rank(); ++i)
    node.require(i == axis || node.shape(1)[i] <= node.shape(0)[i], "the indices are larger than the data");
  return node.shape(1);
}

Shape gathered_by_tuples(const Node& node) {
  const Shape &data = node.shape(0), &indices = node.shape(1);
  const std::int64_t batch = node.integer("batch_dims", 0);
  node.require(batch >= 0 && batch < std::ssize(indices) && batch + indices.back() <= std::ssize(data) &&
                   std::equal(data.begin(), data.begin() + batch, indices.begin()),
               "the indices do not match the data");
  Shape shape(indices.begin(), indices.end() - 1);
  shape.insert(shape.end(), data.begin() + batch + indices.back(), data.end());
  return shape;
}

const OpFamily kGatherOps(
    "gather and scatter",
    {
        gather("Gather", gathered_slices).with({"axis"}),
        gather("GatherElements", gathered_elements).with({"axis"}),
        gather("GatherND", gathered_by_tuples, least_indexed_size).with({"batch_dims"}).also_in_onnxruntime(),
        scatter("Scatter", gathered_elements).with({"axis"}),
        scatter("ScatterElements", gathered_elements).with({"axis", "reduction"}),
        scatter("ScatterND", gathered_by_tuples, least_indexed_size).with({"reduction"}),
    });

}  // namespace
}  // namespace tilecheck
