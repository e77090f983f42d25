#include "graph/ops/quantised_form.h"

#include "kernels/interpreter.h"

namespace tilecheck {
namespace {

struct QuantisedParts {
  Graph graph;
  std::optional<Interpreter> interpreter;
};

Array run_quantised_parts(Call& call) {
  auto& parts = call.state<QuantisedParts>();
  if (!parts.interpreter) {
    parts.graph = quantised_parts(call.node);
    parts.interpreter.emplace(parts.graph);
  }
  std::vector<Array> inputs;
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i)
    if (call.has(i) && !call.is_constant(i)) inputs.push_back(call.in(i));
  call.applied_activation = true;
  return parts.interpreter->run(std::move(inputs)).front();
}

const KernelFamily kQuantisedFormKernels({{kQuantisedFormKernel, giving(run_quantised_parts)}});

}  // namespace
}  // namespace tilecheck
