// It is a recurrence, so writing it out would take ops for every step.
#include "graph/ops/linear_attention.h"

#include "core/elements.h"
#include "core/work.h"

namespace tilecheck {

LinearAttention linear_attention_of(const Node& node) {
  const std::string rule = node.choice("update_rule", {"gated_delta", "linear", "gated", "delta"});
  const std::int64_t query_heads = node.integer("q_num_heads"), state_heads = node.integer("kv_num_heads");
  const Shape &query = node.shape(LinearAttention::kQuery), &value = node.shape(LinearAttention::kValue);
  node.require(query.size() == 3 && value.size() == 3, "needs inputs of [batch, steps, heads * size]");
  node.require(query_heads > 0 && state_heads > 0 && query_heads % state_heads == 0 && query[2] > 0 && value[2] > 0 &&
                   query[2] % query_heads == 0 && value[2] % state_heads == 0,
               "the numbers of heads must divide each other and the inputs");
  return {query[0],
          query[1],
          query_heads,
          state_heads,
          query[2] / query_heads,
          value[2] / state_heads,
          rule.starts_with("gated"),
          rule.ends_with("delta")};
}

namespace {

Types infer_linear_attention(const Node& node) {
  using enum LinearAttention::Input;
  const LinearAttention a = linear_attention_of(node);
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (node.has_input(i)) require_floating(node, i);
  const auto has_width = [&](std::size_t i, std::int64_t width) {
    return node.shape(i) == Shape{a.batch, a.steps, width};
  };
  node.require(has_width(kKey, a.state_heads * a.key_size) && has_width(kValue, a.state_heads * a.value_size),
               "the keys and values do not match the queries");
  node.require(node.has_input(kDecay) == a.decays && node.has_input(kBeta) == a.corrects,
               "decay and beta must be given just where the update rule uses them");
  node.require(!a.decays || has_width(kDecay, a.state_heads) || has_width(kDecay, a.state_heads * a.key_size),
               "the decay must be one for each head, or for each element of a key");
  node.require(!a.corrects || has_width(kBeta, a.state_heads) || has_width(kBeta, 1),
               "beta must be one for each head, or one for all");
  node.require(!node.has_input(kPastState) || node.shape(kPastState) == a.state_shape(),
               "the past state does not match the heads");
  return {{node.input(kQuery).dtype, {a.batch, a.steps, work::times(a.query_heads, a.value_size)}},
          {node.input(node.has_input(kPastState) ? kPastState : kQuery).dtype, a.state_shape()}};
}

// At each step every query head reads a state, and every state is written, and perhaps read for the correction.
OpCost linear_attention_cost(const Node& node) {
  const LinearAttention a = linear_attention_of(node);
  const std::int64_t passes = a.query_heads + a.state_heads * (a.corrects ? 2 : 1);
  return cost_of_macs(product(Shape{a.batch, a.steps, passes, a.key_size, a.value_size}));
}

// A tile owns some columns of some states, and reads the whole queries and keys of their heads.
IterationSpace linear_attention_space(const Node& node) {
  using enum LinearAttention::Input;
  const LinearAttention a = linear_attention_of(node);
  IterationSpace space = gathering_space(node, {kValue, kBeta});
  space.axes[1].kind = AxisKind::kSequential;
  for (const std::size_t i : {kQuery, kKey, kDecay}) {
    if (!node.has_input(i)) continue;
    const std::int64_t heads = i == kQuery ? a.query_heads : a.state_heads, width = node.shape(i)[2] / heads;
    space.inputs[i] = follow({0, 1, 2});
    space.inputs[i].dims[2] = {
        .axis = 2, .divisor = a.query_heads / heads * a.value_size, .block = width, .window = width};
  }
  if (node.has_input(kPastState)) space.inputs[kPastState] = {.read = true, .gathered = a.key_size};
  return space;
}

const OpFamily kLinearAttentionOps("attention", {{.name = "LinearAttention",
                                                  .attributes = {"chunk_size", "kv_num_heads", "q_num_heads", "scale",
                                                                 "update_rule"},
                                                  .since = 27,
                                                  .min_inputs = 3,
                                                  .max_inputs = 6,
                                                  .traits = kMultiplies | kKeepsPrecision,
                                                  .infer = infer_linear_attention,
                                                  .cost = linear_attention_cost,
                                                  .space = linear_attention_space,
                                                  .also_in = {kOnnxRuntimeDomain}}});

}  // namespace
}  // namespace tilecheck
