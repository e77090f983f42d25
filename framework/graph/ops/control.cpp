#include "graph/ops/control.h"

#include <algorithm>

#include "core/text.h"
#include "core/work.h"
#include "graph/graph.h"

namespace tilecheck {

std::size_t carried_count(const Node& loop) { return loop.integer("carried"); }

std::optional<std::int64_t> trip_count(const Node& loop) {
  if (loop.has_input(0) && loop.inputs[0]->scalar() == 0) return 0;
  if (loop.has_input(1)) {
    const Graph& body = *loop.bodies[0];
    const Value* again = body.outputs()[0].value;
    while (again->producer != nullptr && (is(*again->producer, kKeepsOrder) || is(*again->producer, kCasts)))
      again = again->producer->inputs[0];
    if (loop.inputs[1]->scalar() == 0) return 0;
    if (loop.inputs[1]->scalar() != 1 || (again != body.inputs()[1] && again->scalar() != 1)) return std::nullopt;
  }
  if (!loop.has_input(0) || !loop.inputs[0]->constant) return std::nullopt;
  return std::max<std::int64_t>(0, integers_of(loop.constant(0))[0]);
}

OpCost cost_of(const Graph& graph) {
  OpCost total{.bytes = Bytes{}};
  for (const Node& node : graph.nodes()) {
    const OpCost cost = cost_of(node);
    if (!cost.unknown.empty()) return {.unknown = str_cat("holds ", node.describe(), ", which ", cost.unknown)};
    if (total.flops.count() > INT64_MAX / 4) node.fail("the graph is too large: it takes more than 2^61 FLOPs");
    total.flops += cost.flops;
    total.macs += cost.macs;
    *total.bytes += *cost.bytes;
  }
  return total;
}

namespace {

Types output_types(const Graph& graph) {
  Types types;
  for (const Output& output : graph.outputs()) types.push_back(output.value->type);
  return types;
}

bool has_bounded_output(const Graph& graph) {
  return std::ranges::any_of(graph.outputs(), [](const Output& output) { return output.value->is_bounded; });
}

// A body's inputs are the node's inputs from `first_bound` on, apart from the `own` that the op itself gives.
void check_binding(const Node& node, const Graph& body, std::size_t first_bound, std::size_t own) {
  node.require(body.inputs().size() + first_bound == node.inputs.size() + own,
               "its body takes the wrong number of inputs");
  for (std::size_t i = own; i < body.inputs().size(); ++i)
    node.require(body.inputs()[i]->type == node.input(i - own + first_bound), "its body takes inputs of other types");
}

Types infer_if(const Node& node) {
  node.require(node.bodies.size() == (node.has("fault") ? 1 : 2) && node.input(0).elements() == 1,
               "needs one condition and two branches");
  for (const auto& body : node.bodies) check_binding(node, *body, 1, 0);
  Types largest = output_types(*node.bodies[0]);
  const Types second = output_types(*node.bodies.back());
  const auto are_alike = [](const TensorType& a, const TensorType& b) {
    return a.dtype == b.dtype && a.rank() == b.rank();
  };
  if (!std::ranges::equal(largest, second, are_alike))
    node.unsupported(str_cat("the rank or type of its result depends on data: one branch gives ", join(largest, ", "),
                             " and the other ", join(second, ", ")),
                     "make the condition a constant");
  for (std::size_t i = 0; i < largest.size(); ++i)
    std::ranges::transform(largest[i].shape, second[i].shape, largest[i].shape.begin(), std::ranges::max);
  return largest;
}

bool branch_decides_size(const Node& node) {
  return output_types(*node.bodies[0]) != output_types(*node.bodies.back()) ||
         std::ranges::any_of(node.bodies, [](const auto& body) { return has_bounded_output(*body); });
}

OpCost if_cost(const Node& node) {
  if (node.bodies.size() == 1) return cost_of(*node.bodies[0]);
  const OpCost first = cost_of(*node.bodies[0]), second = cost_of(*node.bodies.back());
  if (!first.unknown.empty() || !second.unknown.empty()) return first.unknown.empty() ? second : first;
  return {std::max(first.flops, second.flops), std::max(first.macs, second.macs), std::max(first.bytes, second.bytes)};
}

Types infer_loop(const Node& node) {
  node.require(node.bodies.size() == 1 && node.inputs.size() >= 2, "needs a body");
  for (const int i : {0, 1})
    node.require(!node.has_input(i) || node.input(i).elements() == 1, "its count and condition must be scalars");
  node.require(node.has_input(0) || node.has_input(1), "it never ends");
  const Graph& body = *node.bodies[0];
  check_binding(node, body, 2, 2);
  Types types = output_types(body);
  const std::size_t carried = carried_count(node);
  node.require(carried <= node.inputs.size() - 2 && types.size() > carried && types[0].elements() == 1 &&
                   body.inputs()[0]->type == TensorType{DataType::kInt64, {}} &&
                   body.inputs()[1]->type == TensorType{DataType::kBool, {}},
               "its body must give a condition and each carried value");
  const auto carried_inputs = std::span(node.inputs).subspan(2, carried);
  if (has_bounded_output(body) || std::ranges::any_of(carried_inputs, &Value::is_bounded))
    node.unsupported("the size of a value that it carries or collects depends on data",
                     "give the loop a constant trip count");
  types.erase(types.begin());
  for (std::size_t i = 0; i < carried; ++i)
    if (types[i] != node.input(2 + i))
      node.unsupported(str_cat("a carried value changes from ", node.input(2 + i), " to ", types[i]),
                       "shapes must be static: give the loop a constant trip count");
  for (std::size_t i = carried; i < types.size(); ++i) {
    const auto trips = trip_count(node);
    if (!trips)
      node.unsupported("the shape of its scan output depends on data",
                       "shapes must be static: give the loop a constant trip count");
    types[i].shape.insert(types[i].shape.begin(), *trips);
  }
  return types;
}

OpCost loop_cost(const Node& node) {
  const auto trips = trip_count(node);
  if (!trips) return {.unknown = "runs a number of times that depends on data"};
  OpCost body = cost_of(*node.bodies[0]);
  if (!body.unknown.empty()) return body;
  const std::int64_t bytes = work::times(body.bytes->count(), *trips);
  if (bytes > INT64_MAX / 1024) node.fail(str_cat("is too large: it runs ", *trips, " times"));
  return {Flops{work::times(body.flops.count(), *trips)}, work::times(body.macs, *trips), Bytes{bytes}};
}

const OpFamily kControlOps(
    "control flow",
    {
        {.name = "If",
         .attributes = {"then_branch", "else_branch"},
         .max_inputs = kAnyNumber,
         .traits = kKeepsPrecision | kNeverFolded | kMultiplies,
         .infer = infer_if,
         .cost = if_cost,
         .control = ControlFlow{
             .branches = true, .trips = [](const Node&) { return 1; }, .own_inputs = [](const Node&) { return 1; }},
         .sized_by_data = branch_decides_size},
        {.name = "Loop",
         .attributes = {"body"},
         .min_inputs = 0,
         .max_inputs = kAnyNumber,
         .traits = kKeepsPrecision | kNeverFolded | kMultiplies,
         .infer = infer_loop,
         .cost = loop_cost,
         .control = ControlFlow{.trips = trip_count,
                                .own_inputs = [](const Node& node) { return 2 + carried_count(node); }}},
    });

}  // namespace
}  // namespace tilecheck
