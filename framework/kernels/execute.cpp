#include "kernels/execute.h"

#include <algorithm>

#include "core/text.h"
#include "graph/bounds.h"

namespace tilecheck {
namespace {

void run_custom_kernel(Call& call) {
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i)
    inputs.push_back(call.has(i) ? call.in(i).to_tensor(call.node.input(i).dtype) : Tensor());
  for (const Tensor& output : call.node.def->custom_kernel(call.node, inputs))
    call.outputs.push_back(Array::from(output));
}

// Brings a kernel's result to the node's type. A float of 16 bits or fewer is held as float32, but has only its own
// precision.
void finish_output(const Call& call, const TensorType& type, Array& array) {
  if (array.shape != type.shape && !is_sized_by_data(call.node))
    throw InternalError(str_cat(call.node.describe(), " computed the shape ", shape_text(array.shape), " for ", type));
  const bool rounds = is_floating(type.dtype) && native_type(type.dtype) != type.dtype && !is(call.node, kView);
  if (array.dtype != native_type(type.dtype)) array = array.as(type.dtype);
  if (call.node.activation && !call.applied_activation) activate(array, call.node.activation);
  if (!rounds) return;
  // A result that is not packed is a view of an input, which has been rounded already.
  if (array.is_packed(array.order()))
    round_to(type.dtype, {array.data<float>(), static_cast<std::size_t>(array.elements())});
}

std::vector<Array> run_kernel(const Node& node, std::vector<Array> inputs, Call::Memory& memory) {
  Call call(node, std::move(inputs), memory);
  const auto is_empty = [](const Value* output) { return output->type.elements() == 0; };
  if (std::ranges::all_of(node.outputs, is_empty) && !is_sized_by_data(node)) {
    for (const Value* output : node.outputs)
      call.outputs.push_back(Array::allocate(output->type.dtype, output->type.shape));
  } else if (node.def->custom_kernel) {
    run_custom_kernel(call);
  } else {
    if (memory.kernel == nullptr) memory.kernel = find_kernel(node.def->kernel);
    if (memory.kernel == nullptr) node.unsupported("cannot run: it has no kernel", "give the custom op a kernel");
    (*memory.kernel)(call);
  }
  call.outputs.resize(node.outputs.size());
  for (std::size_t i = 0; i < node.outputs.size(); ++i) finish_output(call, node.output(i), call.outputs[i]);
  return std::move(call.outputs);
}

// The node as it would be if the shapes of these inputs, and the values that decide its result's, were constants.
std::shared_ptr<const DetachedNode> with_true_sizes(const Node& planned, const std::vector<Array>& inputs) {
  auto sized = std::make_shared<DetachedNode>(planned);
  Node& node = sized->node();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].defined()) continue;
    Value& input = *node.inputs[i];
    input.type.shape = inputs[i].shape;
    input.producer = planned.inputs[i]->producer;
    if (has_role(node, i, &InputRoles::statics)) input.constant = make_constant(inputs[i].to_tensor(input.type.dtype));
  }
  const Types types = infer_types(node);
  for (std::size_t i = 0; i < types.size(); ++i) node.outputs[i]->type = types[i];
  return sized;
}

bool have_same_sizes(const Node& a, const Node& b) {
  for (std::size_t i = 0; i < a.inputs.size(); ++i) {
    if (!a.has_input(i)) continue;
    if (a.input(i) != b.input(i)) return false;
    if (has_role(a, i, &InputRoles::statics) && !std::ranges::equal(a.constant(i).bytes(), b.constant(i).bytes()))
      return false;
  }
  return true;
}

[[noreturn]] void fail_over_bound(const Node& node, const Value& tensor, const std::string& found,
                                  const std::string& bound) {
  node.fail(str_cat("on these inputs ", quote(tensor.name), " is ", found, ", but was planned as at most ", bound),
            str_cat("raise it with --bound ", tensor.name, "=N"));
}

void check_values(const Node& node, const Array& result) {
  const std::int64_t bound = node.integer(kBoundAttribute);
  for (const double value : result.to_tensor(result.dtype).values()) {
    if (value < 0)
      node.fail(str_cat("on these inputs ", quote(node.inputs[0]->name), " is ", value,
                        ", but a number with a bound is planned as at least 0"),
                "bound the result of the op that reads it instead");
    if (!(value <= static_cast<double>(bound))) fail_over_bound(node, *node.inputs[0], str_cat(value), str_cat(bound));
  }
}

void check_sizes(const Node& planned, const std::vector<Array>& results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Value& output = *planned.outputs[i];
    const Shape& shape = results[i].shape;
    if (shape == output.type.shape) continue;
    if (!output.is_bounded)
      planned.unsupported(str_cat("the rank of its result depends on data: on these inputs it is ", shape_text(shape)));
    if (planned.has(kBoundAttribute) && !std::ranges::equal(shape, output.type.shape, std::less_equal()))
      fail_over_bound(planned, *planned.outputs[0], shape_text(shape), shape_text(output.type.shape));
  }
}

}  // namespace

std::vector<Array> execute(const Node& node, std::vector<Array> inputs, NodeState& state) {
  if (!node.understood()) node.unsupported("cannot run: it is not supported, or follows an op that is not");
  const Node* sized = &node;
  if (is_sized_at_run(node) && !node.def->control) {  // The nodes of a body find their own sizes.
    auto now = with_true_sizes(node, inputs);
    if (!state.sized || !have_same_sizes(state.sized->node(), now->node())) state = {.sized = std::move(now)};
    sized = &state.sized->node();
  }
  std::vector<Array> results = run_kernel(*sized, std::move(inputs), state.memory);
  check_sizes(node, results);
  if (bounds_its_values(node)) check_values(node, results[0]);
  return results;
}

}  // namespace tilecheck
