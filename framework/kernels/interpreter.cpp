#include "kernels/interpreter.h"

#include <tilecheck/interrupt.h>

#include <algorithm>
#include <chrono>
#include <unordered_map>

#include "graph/value_map.h"

namespace tilecheck {

Interpreter::Interpreter(const Graph& graph, Watcher watch)
    : graph_(graph), watch_(std::move(watch)), seconds_(graph.nodes().size()) {
  make_steps();
  assign_slots();
}

void Interpreter::make_steps() {
  std::vector<Step> fused;
  std::unordered_map<const Node*, std::size_t> fused_into;
  for (AttentionGroup& group : watch_ ? std::vector<AttentionGroup>{} : find_attention(graph_)) {
    for (const Node* node : group.nodes) fused_into[node] = fused.size();
    fused.push_back({group.nodes.back(), std::make_unique<FusedAttention>(std::move(group))});
  }
  std::size_t position = 0;
  for (const Node& node : graph_.nodes()) {
    Step alone{&node};
    Step& step = fused_into.contains(&node) ? fused[fused_into.at(&node)] : alone;
    step.timed.push_back(position++);
    if (step.node == &node) steps_.push_back(std::move(step));
  }
}

void Interpreter::assign_slots() {
  ValueMap<int> slots;
  const auto slot_of = [&](const Value* value) {
    return value != nullptr && slots.contains(value) ? slots[value] : -1;
  };
  for (const Value* input : graph_.inputs()) slots[input] = slot_count_++;
  for (Step& step : steps_) {
    if (step.attention) {
      std::ranges::transform(step.attention->inputs(), std::back_inserter(step.inputs), slot_of);
    } else {
      std::ranges::transform(step.node->inputs, std::back_inserter(step.inputs), slot_of);
    }
    for (const Value* output : step.node->outputs) step.outputs.push_back(slots[output] = slot_count_++);
  }
  std::vector<bool> needed_later(slot_count_);
  for (const Output& output : graph_.outputs())
    if (output_slots_.emplace_back(slot_of(output.value)) >= 0) needed_later[output_slots_.back()] = true;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    for (int& slot : step->outputs)
      if (!needed_later[slot]) slot = -1;
    step->is_last_read.resize(step->inputs.size());
    for (std::size_t i = step->inputs.size(); i-- > 0;) {
      if (step->inputs[i] < 0) continue;
      step->is_last_read[i] = !needed_later[step->inputs[i]];
      needed_later[step->inputs[i]] = true;
    }
  }
}

std::vector<Array> Interpreter::run_step(Step& step, std::vector<Array> operands) {
  using Clock = std::chrono::steady_clock;
  const auto elapsed = [start = Clock::now()] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  if (!step.attention) {
    std::vector<Array> results = execute(*step.node, std::move(operands), step.state);
    seconds_[step.timed.front()] = elapsed();
    return results;
  }
  const FusedAttention::Result result = step.attention->run(std::move(operands));
  const double seconds = elapsed();
  for (std::size_t i = 0; i < step.timed.size(); ++i) seconds_[step.timed[i]] = seconds * result.shares[i];
  return {result.output};
}

std::vector<Array> Interpreter::run(std::vector<Array> inputs) {
  std::vector<Array> slots = std::move(inputs);
  slots.resize(slot_count_);
  for (Step& step : steps_) {
    InterruptScope::stop_if_asked();
    std::vector<Array> operands(step.inputs.size());
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (const int slot = step.inputs[i]; slot >= 0)
        operands[i] = step.is_last_read[i] ? std::exchange(slots[slot], {}) : slots[slot];
    std::vector<Array> results = run_step(step, std::move(operands));
    if (watch_) watch_(*step.node, results);
    for (std::size_t i = 0; i < results.size(); ++i)
      if (step.outputs[i] >= 0) slots[step.outputs[i]] = std::move(results[i]);
  }
  std::vector<Array> outputs;
  for (std::size_t i = 0; i < output_slots_.size(); ++i)
    outputs.push_back(output_slots_[i] >= 0 ? slots[output_slots_[i]]
                                            : Array::from(graph_.outputs()[i].value->constant->get()));
  return outputs;
}

std::vector<Tensor> Interpreter::run(const std::vector<Tensor>& inputs) {
  const ArrayPool pool(pool_);
  std::vector<Array> arrays;
  for (const Tensor& input : inputs) arrays.push_back(Array::from(input));
  arrays = run(std::move(arrays));
  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < arrays.size(); ++i)
    outputs.push_back(arrays[i].to_tensor(graph_.outputs()[i].value->type.dtype));
  return outputs;
}

std::vector<Tensor> Interpreter::run_named(const Tensors& inputs) {
  std::vector<Tensor> in_order;
  for (const Value* input : graph_.inputs()) in_order.push_back(inputs.at(input->name).cast(input->type.dtype));
  return run(in_order);
}

}  // namespace tilecheck
