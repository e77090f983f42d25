#include "graph/ops/recurrent.h"

#include "core/text.h"
#include "core/work.h"

namespace tilecheck {

Recurrence recurrence_of(const Node& node) {
  node.require(node.input(0).rank() == 3 && node.input(1).rank() == 3 && node.input(2).rank() == 3,
               "X, W and R must have rank 3");
  const std::string direction = node.choice("direction", {"forward", "reverse", "bidirectional"});
  const bool batch_first = node.integer("layout", 0) != 0;
  const Shape& x = node.shape(0);
  return {.steps = x[batch_first ? 1 : 0],
          .batch = x[batch_first ? 0 : 1],
          .input = x[2],
          .hidden = node.shape(2)[2],
          .directions = direction == "bidirectional" ? 2 : 1,
          .gates = node.type == "LSTM"  ? 4
                   : node.type == "GRU" ? 3
                                        : 1,
          .batch_first = batch_first,
          .reversed = direction == "reverse"};
}

namespace {

Types infer_recurrent(const Node& node) {
  require_floating(node);
  require_same_dtype(node, {0, 1, 2, 3, 5, 6, 7});
  const Recurrence r = recurrence_of(node);
  const std::int64_t rows = r.gates * r.hidden;
  const Shape state = r.batch_first ? Shape{r.batch, r.directions, r.hidden} : Shape{r.directions, r.batch, r.hidden};
  const std::vector<Shape> expected{node.shape(0),
                                    {r.directions, rows, r.input},
                                    {r.directions, rows, r.hidden},
                                    {r.directions, 2 * rows},
                                    {r.batch},
                                    state,
                                    state,
                                    {r.directions, 3 * r.hidden}};
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    node.require(!node.has_input(i) || node.shape(i) == expected[i],
                 "the shapes do not agree on the direction, batch and hidden size");
  node.require(node.integer("hidden_size", r.hidden) == r.hidden, "hidden_size does not match R");
  const std::vector<std::string> functions = node.texts("activations");
  node.require(functions.empty() || std::ssize(functions) >= r.directions * std::max<std::int64_t>(1, r.gates - 1),
               "too few activations");
  for (const std::string& function : functions)
    if (const std::string name = to_lower(function); name != "sigmoid" && name != "tanh" && name != "relu")
      node.unsupported("the activation " + quote(function) + " is not supported", "use Sigmoid, Tanh or Relu");
  const DataType dtype = node.input(0).dtype;
  Types types{{dtype, r.batch_first ? Shape{r.batch, r.steps, r.directions, r.hidden}
                                    : Shape{r.steps, r.directions, r.batch, r.hidden}},
              {dtype, state}};
  if (r.gates == 4) types.push_back({dtype, state});
  return types;
}

OpCost recurrent_cost(const Node& node) {
  const Recurrence r = recurrence_of(node);
  return cost_of_macs(work::matmul_macs(r.directions, r.steps * r.batch, r.input + r.hidden, r.gates * r.hidden));
}

// A tile owns some hidden units, and so reads their rows of every gate: counted as if those were side by side.
IterationSpace recurrent_space(const Node& node) {
  const Recurrence r = recurrence_of(node);
  const int time = r.batch_first ? 1 : 0, direction = r.batch_first ? 2 : 1, batch = r.batch_first ? 0 : 2;
  IterationSpace space = gathering_space(node, {3, 4, 7}, 2 * r.gates);
  space.axes[time].kind = AxisKind::kSequential;
  space.inputs[0] = r.batch_first ? follow({batch, time, -1}) : follow({time, batch, -1});
  for (const int weights : {1, 2}) {
    space.inputs[weights] = follow({direction, 3, -1});
    space.inputs[weights].dims[1] = {.axis = 3, .scale = r.gates, .window = r.gates};
  }
  for (const int state : {5, 6})
    if (node.has_input(state))
      space.inputs[state] = r.batch_first ? follow({batch, direction, -1}) : follow({direction, batch, -1});
  return space;
}

OpDef recurrent(const char* name, int max_inputs) {
  return {.name = name,
          .attributes = {"activation_alpha", "activation_beta", "activations", "clip", "direction", "hidden_size",
                         "layout", "output_sequence"},
          .since = 3,
          .min_inputs = 3,
          .max_inputs = max_inputs,
          .traits = kMultiplies,
          .roles = {.indices = {4}},
          .infer = infer_recurrent,
          .cost = recurrent_cost,
          .space = recurrent_space};
}

const OpFamily kRecurrentOps("recurrent", {recurrent("RNN", 6), recurrent("GRU", 6).with({"linear_before_reset"}),
                                           recurrent("LSTM", 8).with({"input_forget"})});

}  // namespace
}  // namespace tilecheck
