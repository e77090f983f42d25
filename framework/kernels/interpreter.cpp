#include "kernels/interpreter.h"

#include <tilecheck/interrupt.h>

#include <chrono>

#include "graph/value_map.h"

namespace tilecheck {

Interpreter::Interpreter(const Graph& graph) : graph_(graph) {
  ValueMap<int> slots;
  const auto slot_of = [&](const Value* value) {
    return value != nullptr && slots.contains(value) ? slots[value] : -1;
  };
  for (const Value* input : graph.inputs()) slots[input] = slot_count_++;
  for (const Node& node : graph.nodes()) {
    Step& step = steps_.emplace_back(Step{&node});
    for (const Value* input : node.inputs) step.inputs.push_back(slot_of(input));
    for (const Value* output : node.outputs) step.outputs.push_back(slots[output] = slot_count_++);
  }
  std::vector<bool> needed_later(slot_count_);
  for (const Output& output : graph.outputs())
    if (output_slots_.emplace_back(slot_of(output.value)) >= 0) needed_later[output_slots_.back()] = true;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    for (int& slot : step->outputs)
      if (!needed_later[slot]) slot = -1;
    for (const int slot : step->inputs) {
      if (slot < 0 || needed_later[slot]) continue;
      needed_later[slot] = true;
      step->last_uses.push_back(slot);
    }
  }
}

std::vector<Array> Interpreter::run(std::vector<Array> inputs, const Observer& observe) {
  using Clock = std::chrono::steady_clock;
  std::vector<Array> slots = std::move(inputs);
  slots.resize(slot_count_);
  for (Step& step : steps_) {
    InterruptScope::stop_if_asked();
    const auto start = Clock::now();
    std::vector<Array> operands;
    operands.reserve(step.inputs.size());
    for (const int slot : step.inputs) operands.push_back(slot < 0 ? Array{} : slots[slot]);
    for (const int slot : step.last_uses) slots[slot] = {};
    std::vector<Array> results = execute(*step.node, std::move(operands), step.state);
    if (observe) observe(*step.node, std::chrono::duration<double>(Clock::now() - start).count(), results);
    for (std::size_t i = 0; i < results.size(); ++i)
      if (step.outputs[i] >= 0) slots[step.outputs[i]] = std::move(results[i]);
  }
  std::vector<Array> outputs;
  for (std::size_t i = 0; i < output_slots_.size(); ++i)
    outputs.push_back(output_slots_[i] >= 0 ? slots[output_slots_[i]]
                                            : Array::from(graph_.outputs()[i].value->constant->get()));
  return outputs;
}

std::vector<Tensor> Interpreter::run(const std::vector<Tensor>& inputs, const Observer& observe) {
  const ArrayPool pool(pool_);
  std::vector<Array> arrays;
  for (const Tensor& input : inputs) arrays.push_back(Array::from(input));
  arrays = run(std::move(arrays), observe);
  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < arrays.size(); ++i)
    outputs.push_back(arrays[i].to_tensor(graph_.outputs()[i].value->type.dtype));
  return outputs;
}

}  // namespace tilecheck
