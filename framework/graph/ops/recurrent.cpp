#include "graph/ops/recurrent.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/work.h"

namespace tilecheck {

Recurrence recurrence_of(const Node& node) {
  node.require(node.input(0).rank() == 3 && node.input(1).rank() == 3 && node.input(2).rank() == 3,
               "X, W and R must have rank 3");
  const std::string direction = node.choice("direction", {"forward", "reverse", "bidirectional"});
  const bool batch_first = node.integer("layout", 0) != 0;
  const Shape& x = node.shape(0);
  const bool quantised = !node.def->roles.scales.empty();
  return {.steps = x[batch_first ? 1 : 0],
          .batch = x[batch_first ? 0 : 1],
          .input = x[2],
          .hidden = node.shape(2)[quantised ? 1 : 2],
          .directions = direction == "bidirectional" ? 2 : 1,
          .gates = node.type.ends_with("LSTM") ? 4
                   : node.type == "GRU"        ? 3
                                               : 1,
          .batch_first = batch_first,
          .reversed = direction == "reverse",
          .quantised = quantised};
}

std::vector<GateFunction> gate_functions(const Node& node) {
  struct Known {
    const char* name;
    std::optional<float> alpha{}, beta{};  // The defaults of those that it takes.
  };
  // In the order of GateFunction::Kind.
  static constexpr std::array<Known, 11> kKnown{{{"sigmoid"},
                                                 {"tanh"},
                                                 {"relu"},
                                                 {"affine", 1, 0},
                                                 {"leakyrelu", 0.01F},
                                                 {"thresholdedrelu", 1},
                                                 {"scaledtanh", 1, 1},
                                                 {"hardsigmoid", 0.2F, 0.5F},
                                                 {"elu", 1},
                                                 {"softsign"},
                                                 {"softplus"}}};
  const Recurrence r = recurrence_of(node);
  const std::int64_t each = std::max<std::int64_t>(1, r.gates - 1);
  std::vector<std::string> names = node.texts("activations");
  if (names.empty())
    for (std::int64_t i = 0; i < r.directions * each; ++i)
      names.emplace_back(i % each == 0 && each > 1 ? "sigmoid" : "tanh");
  node.require(std::ssize(names) >= r.directions * each, "too few activations");

  // Each function that takes a parameter uses up the next of its list.
  std::vector<float> alphas = node.reals("activation_alpha"), betas = node.reals("activation_beta");
  const auto take = [](std::vector<float>& list, std::optional<float> fallback) {
    if (!fallback || list.empty()) return fallback.value_or(0);
    const float value = list.front();
    list.erase(list.begin());
    return value;
  };
  std::vector<GateFunction> functions;
  for (const std::string& name : std::span(names).first(r.directions * each)) {
    const auto* const known = std::ranges::find(kKnown, to_lower(name), &Known::name);
    if (known == kKnown.end()) node.unsupported("the activation " + quote(name) + " is not supported");
    functions.push_back({static_cast<GateFunction::Kind>(known - kKnown.begin()), take(alphas, known->alpha),
                         take(betas, known->beta)});
  }
  return functions;
}

namespace {

// A scale and a zero point, for W and then for R: one of each for a direction, or for each of its columns.
void check_quantised_weights(const Node& node, const Recurrence& r) {
  for (const int weights : {1, 2}) require_integers(node, weights);
  for (const int i : {8, 9, 10, 11})
    node.require(node.shape(i) == Shape{r.directions} || node.shape(i) == Shape{r.directions, r.gates * r.hidden},
                 "a scale or a zero point does not match the weights");
}

Types infer_recurrent(const Node& node) {
  require_floating(node);
  require_same_dtype(node, {0, 3, 5, 6, 7});
  const Recurrence r = recurrence_of(node);
  if (r.quantised) check_quantised_weights(node, r);
  if (!r.quantised) require_same_dtype(node, {0, 1, 2});
  const std::int64_t rows = r.gates * r.hidden;
  const Shape state = r.batch_first ? Shape{r.batch, r.directions, r.hidden} : Shape{r.directions, r.batch, r.hidden};
  const auto weights = [&](std::int64_t size) {
    return r.quantised ? Shape{r.directions, size, rows} : Shape{r.directions, rows, size};
  };
  const std::vector<Shape> expected{node.shape(0),
                                    weights(r.input),
                                    weights(r.hidden),
                                    {r.directions, 2 * rows},
                                    {r.batch},
                                    state,
                                    state,
                                    {r.directions, 3 * r.hidden}};
  for (std::size_t i = 0; i < expected.size(); ++i)
    node.require(!node.has_input(i) || node.shape(i) == expected[i],
                 "the shapes do not agree on the direction, batch and hidden size");
  node.require(node.integer("hidden_size", r.hidden) == r.hidden, "hidden_size does not match R");
  gate_functions(node);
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
  IterationSpace space = gathering_space(node, {3, 4, 7, 8, 9, 10, 11}, 2 * r.gates);
  space.axes[time].kind = AxisKind::kSequential;
  space.inputs[0] = r.batch_first ? follow({batch, time, -1}) : follow({time, batch, -1});
  for (const int weights : {1, 2}) {
    space.inputs[weights] = follow({direction, -1, -1});
    space.inputs[weights].dims[r.quantised ? 2 : 1] = {.axis = 3, .scale = r.gates, .window = r.gates};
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

// It quantises its input, and its state at each step, as DynamicQuantizeLinear does.
OpDef quantised_lstm() {
  OpDef def = recurrent("DynamicQuantizeLSTM", 12).with({"input_forget"}).with_traits(kKeepsPrecision);
  def.domain = kOnnxRuntimeDomain;
  def.since = 1;
  def.roles.scales = {8, 9, 10, 11};
  return def;
}

const OpFamily kRecurrentOps("recurrent", {recurrent("RNN", 6), recurrent("GRU", 6).with({"linear_before_reset"}),
                                           recurrent("LSTM", 8).with({"input_forget"}), quantised_lstm()});

}  // namespace
}  // namespace tilecheck
