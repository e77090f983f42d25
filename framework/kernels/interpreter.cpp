#include "kernels/interpreter.h"

#include <algorithm>
#include <chrono>

#include "core/elements.h"
#include "core/text.h"
#include "graph/value_map.h"

extern "C" {
int omp_get_max_threads();
void omp_set_num_threads(int threads);
}

namespace tilecheck {
namespace {

// Recipes are evaluated by recursion, so a longer chain is cut.
constexpr int kDeepestRecipe = 200;
constexpr std::int64_t kMostElementsComputedEagerly = 1 << 16;

void run_custom_kernel(Call& call) {
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i)
    inputs.push_back(call.has(i) ? call.in(i).to_tensor(call.node.input(i).dtype) : Tensor());
  for (const Tensor& output : call.node.def->custom_kernel(call.node, inputs))
    call.outputs.push_back(Array::from(output));
}

// Brings a kernel's result to the node's type. A 16-bit float is held as float32, but has only its own precision.
void finish_output(const Call& call, const TensorType& type, Array& array) {
  if (array.shape != type.shape)
    throw InternalError(str_cat(call.node.describe(), " computed the shape ", shape_text(array.shape), " for ", type));
  const bool rounds = is_narrow_float(type.dtype) && !is(call.node, kView);
  array = array.as(type.dtype);
  if (call.node.activation && !call.applied_activation) activate(array, call.node.activation);
  if (!rounds) return;
  // A result that is not packed is a view of an input, which has been rounded already.
  if (array.is_packed(array.order()))
    round_to(type.dtype, {array.data<float>(), static_cast<std::size_t>(array.elements())});
}

std::vector<Array> execute(const Node& node, std::vector<Array> inputs, Call::Memory& memory) {
  if (!node.understood()) node.unsupported("cannot run: it is not supported, or follows an op that is not");
  Call call(node, std::move(inputs), memory);
  if (std::ranges::all_of(node.outputs, [](const Value* output) { return output->type.elements() == 0; })) {
    for (const Value* output : node.outputs)
      call.outputs.push_back(Array::allocate(output->type.dtype, output->type.shape));
  } else if (node.def->custom_kernel) {
    run_custom_kernel(call);
  } else if (const Kernel* kernel = find_kernel(node.def->qualified_name())) {
    (*kernel)(call);
  } else {
    node.unsupported("cannot run: it has no kernel", "give the custom op a kernel");
  }
  call.outputs.resize(node.outputs.size());
  for (std::size_t i = 0; i < node.outputs.size(); ++i) finish_output(call, node.output(i), call.outputs[i]);
  return std::move(call.outputs);
}

}  // namespace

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
    const auto start = Clock::now();
    std::vector<Array> operands;
    operands.reserve(step.inputs.size());
    for (const int slot : step.inputs) operands.push_back(slot < 0 ? Array{} : slots[slot]);
    for (const int slot : step.last_uses) slots[slot] = {};
    std::vector<Array> results = execute(*step.node, std::move(operands), step.memory);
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

void derive_constants(Node& node) {
  if (!node.understood() || is(node, kNeverFolded)) return;
  std::vector<ConstantPtr> from;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (!reads_input(node, i)) continue;
    if (!node.inputs[i]->constant) return;
    from.push_back(node.inputs[i]->constant);
  }
  const auto detached = std::make_shared<const DetachedNode>(node);
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    ConstantPtr constant = derive_constant(node.output(i), from, [detached, i] {
      const Node& copy = detached->node();
      Call::Memory memory;
      return execute(copy, std::vector<Array>(copy.inputs.size()), memory)[i].to_tensor(copy.output(i).dtype);
    });
    if (constant->depth() > kDeepestRecipe) {
      const bool cheap = !constant->needs_files() && node.output(i).elements() <= kMostElementsComputedEagerly;
      constant = cheap ? make_constant(constant->get()) : nullptr;
    }
    node.outputs[i]->constant = std::move(constant);
  }
}

ThreadCount::ThreadCount(int threads) : outer_(current()) {
  if (threads > 0) omp_set_num_threads(threads);
}

ThreadCount::~ThreadCount() { omp_set_num_threads(outer_); }
int ThreadCount::current() { return omp_get_max_threads(); }

}  // namespace tilecheck
