#include "graph/ops/reduce.h"

#include "core/work.h"
#include "graph/bounds.h"
#include "graph/ops/view.h"

namespace tilecheck {

std::vector<bool> reduced_dims(const Node& node) {
  const std::size_t rank = node.shape(0).size();
  if (is(node, kRanks)) return axis_flags(node, {node.integer("axis", 0)}, rank);
  std::vector<bool> flags(rank, true);
  const bool is_global_pool = !node.def->takes_attribute("axes");
  if (is_global_pool) {
    node.require(rank >= 3, "needs [N, C, spatial...]");
    flags[0] = flags[1] = false;
    return flags;
  }
  const Shape axes = node.integers_from("axes", 1).value_or(Shape{});
  return axes.empty() && node.integer("noop_with_empty_axes", 0) == 0 ? flags : axis_flags(node, axes, rank);
}

namespace {

bool keeps_dims(const Node& node) { return node.integer("keepdims", 1) != 0; }

Shape reduced_shape(const Node& node) {
  const std::vector<bool> reduced = reduced_dims(node);
  Shape shape;
  for (std::size_t i = 0; i < reduced.size(); ++i)
    if (!reduced[i] || keeps_dims(node)) shape.push_back(reduced[i] ? 1 : node.shape(0)[i]);
  return shape;
}

IterationSpace reduction_space(const Node& node) {
  IterationSpace space = aligned_space(node);
  const std::vector<bool> reduced = reduced_dims(node);
  std::vector<int> axes;
  for (int i = 0, kept = 0; i < std::ssize(reduced); ++i) {
    axes.push_back(reduced[i] ? static_cast<int>(space.axes.size()) : kept);
    if (reduced[i]) space.axes.push_back({node.shape(0)[i], AxisKind::kReduced});
    if (!reduced[i] || keeps_dims(node)) ++kept;
  }
  space.inputs[0] = follow(axes);
  return space;
}

OpDef reduction(const char* name, std::int64_t flops, unsigned traits = kReduces) {
  return {.name = name,
          .attributes = {"axes", "keepdims", "noop_with_empty_axes"},
          .max_inputs = 2,
          .traits = traits,
          .roles = {.statics = {1}},
          .infer = [](const Node& node) { return Types{{node.input(0).dtype, reduced_shape(node)}}; },
          .cost = per_input_element(flops),
          .space = reduction_space};
}

OpDef global_pool(const char* name) {
  OpDef def = reduction(name, 1);
  def.attributes.clear();
  def.max_inputs = 1;
  return def;
}

OpDef square_summing() {
  OpDef def = reduction("ReduceSumSquare", 2);
  def.exponent = [](const Node&) { return 2.0; };
  return def;
}

OpDef index_of_extreme(const char* name) {
  OpDef def = reduction(name, work::kSimple, kRanks | kExact);
  def.attributes = {"axis", "keepdims", "select_last_index"};
  def.max_inputs = 1;
  def.infer = [](const Node& node) {
    node.require(node.shape(0)[node.axis(node.integer("axis", 0), node.shape(0).size())] > 0, "the axis is empty");
    return Types{{DataType::kInt64, reduced_shape(node)}};
  };
  return def;
}

int top_k_axis(const Node& node) { return node.axis(node.integer("axis", -1), node.shape(0).size()); }

Types infer_top_k(const Node& node) {
  Shape shape = node.shape(0);
  const Shape k = !is_known(node, 1)  ? Shape{within_bound(node, shape[top_k_axis(node)])}
                  : node.has_input(1) ? integers_of(node.constant(1))
                                      : Shape{node.integer("k")};
  node.require(k.size() == 1 && k[0] >= 0 && k[0] <= shape[top_k_axis(node)],
               "k must be one number, at most the size of the axis");
  shape[top_k_axis(node)] = k[0];
  return {{node.input(0).dtype, shape}, {DataType::kInt64, shape}};
}

// Each tile can rank a part of the axis, and the best k of all parts are then ranked again.
IterationSpace top_k_space(const Node& node) {
  const int axis = top_k_axis(node);
  IterationSpace space = aligned_space(node, {axis});
  space.inputs[0].dims[axis].axis = static_cast<int>(space.axes.size());
  space.axes.push_back({node.shape(0)[axis], AxisKind::kReduced});
  return space;
}

int cumulative_axis(const Node& node) {
  node.require(node.input(1).elements() == 1, "the axis must be a scalar");
  return node.axis(integers_of(node.constant(1))[0], node.shape(0).size());
}

OpDef cumulative(const char* name, int since) {
  const auto infer = [](const Node& node) {
    cumulative_axis(node);
    return same_as_input(node);
  };
  return {.name = name,
          .attributes = {"exclusive", "reverse"},
          .since = since,
          .min_inputs = 2,
          .max_inputs = 2,
          .roles = {.statics = {1}},
          .infer = infer,
          .cost = per_input_element(work::kSimple),
          .space = [](const Node& node) { return aligned_space(node, {cumulative_axis(node)}); }};
}

const OpFamily kReduceOps("reduce", {
                                        reduction("ReduceSum", 1),
                                        reduction("ReduceMean", 1),
                                        reduction("ReduceMax", 1).with_traits(kExact),
                                        reduction("ReduceMin", 1).with_traits(kExact),
                                        reduction("ReduceProd", 1),
                                        reduction("ReduceL1", 2),
                                        reduction("ReduceL2", 2),
                                        square_summing(),
                                        reduction("ReduceLogSum", 1, kReduces | kLimitsRange),
                                        reduction("ReduceLogSumExp", work::kTranscendental + 1),
                                        global_pool("GlobalAveragePool"),
                                        global_pool("GlobalMaxPool").with_traits(kExact),
                                        index_of_extreme("ArgMax"),
                                        index_of_extreme("ArgMin"),
                                        {.name = "TopK",
                                         .attributes = {"axis", "k", "largest", "sorted"},
                                         .max_inputs = 2,
                                         .traits = kRanks | kExact,
                                         .roles = {.statics = {1}},
                                         .infer = infer_top_k,
                                         .cost = per_input_element(work::kSimple),
                                         .space = top_k_space,
                                         .sized_by_data = has_unknown_statics},
                                        cumulative("CumSum", 1),
                                        cumulative("CumProd", 26),
                                    });

}  // namespace
}  // namespace tilecheck
