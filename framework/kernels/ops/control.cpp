#include "graph/ops/control.h"

#include "core/format.h"
#include "core/text.h"
#include "kernels/interpreter.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kMaxTrips = 10'000'000;

Interpreter& body(Call& call, std::size_t i) {
  auto& bodies = call.state<std::array<std::unique_ptr<Interpreter>, 2>>();
  if (!bodies[i]) bodies[i] = std::make_unique<Interpreter>(*call.node.bodies[i]);
  return *bodies[i];
}

std::vector<Array> inputs_from(Call& call, std::size_t first) {
  std::vector<Array> inputs;
  for (std::size_t i = first; i < call.node.inputs.size(); ++i) inputs.push_back(call.in(i));
  return inputs;
}

void branch(Call& call) {
  const Node& node = call.node;
  const std::size_t taken = call.scalar(0) != 0 ? 0 : 1;
  if (node.bodies.size() == 1 && node.bodies[0]->name != kBranchNames[taken])
    node.fail(str_cat("these inputs take its ", kBranchNames[taken], ", which cannot run: ", node.text("fault")),
              "give the model inputs of the shapes that this branch needs");
  call.outputs = body(call, node.bodies.size() == 1 ? 0 : taken).run(inputs_from(call, 1));
}

void loop(Call& call) {
  const std::size_t carried = carried_count(call.node);
  const std::int64_t most = call.has(0) ? call.integers(0)[0] : INT64_MAX;
  std::vector<Array> state = inputs_from(call, 2);
  state.insert(state.begin(), {Array{}, Array::filled(DataType::kBool, {}, call.has(1) ? call.scalar(1) : 1)});
  for (const Value* output : call.node.outputs)
    call.outputs.push_back(Array::allocate(output->type.dtype, output->type.shape));
  for (std::int64_t trip = 0; trip < most && (!call.has(1) || state[1].data<bool>()[0]); ++trip) {
    if (trip == kMaxTrips) call.node.fail("it has not ended after " + plural(kMaxTrips, "trip"), "check its condition");
    state[0] = Array::from(integer_scalar(trip));
    const std::vector<Array> results = body(call, 0).run(state);
    state[1] = results[0].as(DataType::kBool).reshaped({});
    std::copy_n(results.begin() + 1, carried, state.begin() + 2);
    for (std::size_t i = carried; i < call.outputs.size(); ++i)
      copy_elements(call.outputs[i].at(0, trip), results[1 + i]);
  }
  std::copy_n(state.begin() + 2, std::min(carried, call.outputs.size()), call.outputs.begin());
}

const KernelFamily kControlKernels({{"If", branch}, {"Loop", loop}});

}  // namespace
}  // namespace tilecheck
