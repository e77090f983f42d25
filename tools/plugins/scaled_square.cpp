// An example custom op: com.example's ScaledSquare gives scale * x * x.
#include <tilecheck/plugin.h>

namespace {

using namespace tilecheck;
using plugin::OpHandle;

std::vector<TensorType> infer(const OpHandle& op) {
  if (op.input_count() != 1 || !is_floating(op.input(0).type().dtype))
    throw InputError({.where = op.name(), .what = "ScaledSquare takes one tensor of floats"});
  return {op.input(0).type()};
}

std::vector<Tensor> compute(const OpHandle& op, const std::vector<Tensor>& inputs) {
  const auto attribute = op.attributes().find("scale");
  const float* scale = attribute == op.attributes().end() ? nullptr : std::get_if<float>(&attribute->second);
  std::vector<double> values = inputs[0].values();
  for (double& value : values) value *= value * (scale != nullptr ? *scale : 1);
  return {Tensor(inputs[0].type(), values)};
}

}  // namespace

TILECHECK_PLUGIN(registry) {
  registry.add_op({.domain = "com.example",
                   .type = "ScaledSquare",
                   .infer = infer,
                   .cost = [](const OpHandle& op) { return plugin::Work{Flops{2 * op.input(0).type().elements()}}; },
                   .whole_axes = [](const OpHandle&) { return std::vector<int>{}; },  // Any axis can be cut.
                   .kernel = compute});
}
