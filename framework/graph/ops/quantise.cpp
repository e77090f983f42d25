#include "core/elements.h"
#include "core/small_floats.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

bool is_per_axis(const Node& node) { return node.input(1).elements() != 1 && node.integer("block_size", 0) == 0; }
int scale_axis(const Node& node) { return node.axis(node.integer("axis", 1), node.shape(0).size()); }

void check_scale(const Node& node) {
  require_floating(node, 1);
  node.require(!node.has_input(2) || node.input(2).elements() == node.input(1).elements(),
               "scale and zero point must have the same shape");
  if (node.input(1).elements() == 1) return;
  Shape expected = node.shape(0);
  if (is_per_axis(node)) {
    expected = {expected[scale_axis(node)]};
  } else {
    const std::int64_t block = node.integer("block_size");
    node.require(block > 0, "block_size is negative");
    expected[scale_axis(node)] = (expected[scale_axis(node)] - 1) / block + 1;
  }
  node.require(node.shape(1) == expected, "the scale does not match the data");
}

IterationSpace scale_space(const Node& node) {
  IterationSpace space = gathering_space(node, {1, 2});
  for (std::size_t i = 1; i < node.inputs.size(); ++i) {
    if (!node.has_input(i) || node.input(i).elements() == 1) continue;
    if (is_per_axis(node) && node.input(i).rank() == 1) space.inputs[i] = follow({scale_axis(node)});
    if (is_per_axis(node) || node.shape(i) != node.shape(1)) continue;
    space.inputs[i] = space.inputs[0];
    space.inputs[i].dims[scale_axis(node)].divisor = node.integer("block_size");
  }
  return space;
}

Types infer_quantise(const Node& node) {
  check_scale(node);
  const DataType dtype =
      node.has_input(2) ? node.input(2).dtype : data_type_attribute(node, "output_dtype", DataType::kUInt8);
  const bool is_integer = !is_floating(dtype) && dtype != DataType::kBool;
  node.require_supported(is_small_float(dtype) || (is_integer && element_bits(dtype) <= 16),
                         "can only quantise to integers of up to 16 bits, and to floats of up to 8");
  data_type_attribute(node, "precision", DataType::kFloat32);
  return {{dtype, node.shape(0)}};
}

Types infer_dequantise(const Node& node) {
  check_scale(node);
  if (!is_small_float(node.input(0).dtype)) require_integers(node, 0);
  require_same_dtype(node, {0, 2});
  const DataType of_scale = is_small_float(node.input(1).dtype) ? DataType::kFloat32 : node.input(1).dtype;
  return {{data_type_attribute(node, "output_dtype", of_scale), node.shape(0)}};
}

Types infer_dynamic_quantise(const Node& node) {
  require_floating(node);
  return {{DataType::kUInt8, node.shape(0)}, {DataType::kFloat32, {}}, {DataType::kUInt8, {}}};
}

const OpFamily kQuantiseOps("quantise",
                            {
                                {.name = "QuantizeLinear",
                                 .attributes = {"axis", "block_size", "output_dtype", "precision", "saturate"},
                                 .min_inputs = 2,
                                 .max_inputs = 3,
                                 .traits = kElementwise | kKeepsPrecision,
                                 .roles = {.scales = {1, 2}, .parameters = {0}},
                                 .infer = infer_quantise,
                                 .cost = per_output_element(3),
                                 .space = scale_space,
                                 .also_in = {kOnnxRuntimeDomain}},
                                {.name = "DequantizeLinear",
                                 .attributes = {"axis", "block_size", "output_dtype"},
                                 .min_inputs = 2,
                                 .max_inputs = 3,
                                 .traits = kElementwise | kKeepsPrecision | kNeverFolded | kDequantises,
                                 .roles = {.scales = {1, 2}, .parameters = {0}},
                                 .infer = infer_dequantise,
                                 .cost = per_output_element(2),
                                 .space = scale_space,
                                 .also_in = {kOnnxRuntimeDomain}},
                                {.name = "DynamicQuantizeLinear",
                                 .traits = kKeepsPrecision,
                                 .roles = {.parameters = {0}},
                                 .infer = infer_dynamic_quantise,
                                 .cost = per_output_element(5)},
                            });

}  // namespace
}  // namespace tilecheck
