// An op is defined once: its shape rule, its cost and its iteration axes. The importer, the passes, the verifier and
// the simulator all ask the definition, so none of them keeps a list of ops.
#pragma once

#include "graph/iteration.h"

namespace tilecheck {

inline constexpr int kNewestOpset = 23;

// Bits of OpDef::traits.
enum Trait : unsigned {
  kView = 1U << 0U,         // Its outputs are elements of its inputs, so on a tiled device it moves nothing.
  kKeepsOrder = 1U << 1U,   // A view of all its first input in the same row-major order.
  kElementwise = 1U << 2U,  // Each output element needs only the input elements at the same place.
  kCommutative = 1U << 3U,
  kTakesActivation = 1U << 4U,
  kMultiplies = 1U << 5U,      // It may do multiply-accumulates.
  kShapeOnly = 1U << 6U,       // It reads the types of its inputs, not their values.
  kNeverFolded = 1U << 7U,     // Its result would take more memory than its constant inputs.
  kKeepsPrecision = 1U << 8U,  // Lowering its floats to fp16 would make it invalid or wrong.
};

// Work only. A device model turns it into cycles.
struct OpCost {
  Flops flops{};
  std::int64_t macs = 0;
  std::optional<Bytes> bytes{};  // By default, the sizes of the inputs read and of the outputs.
  std::string unknown{};         // If set, why the cost cannot be known; it completes "op 'x' ...".
};

using Types = std::vector<TensorType>;
using Parameters = std::map<std::string, std::string>;

struct OpDef {
  std::string name{};
  std::string domain{};  // Empty for ONNX's own.
  std::string family{};
  int since = 1;  // The oldest opset whose meaning is implemented.
  int min_inputs = 1, max_inputs = 1;
  unsigned traits = 0;
  std::vector<int> static_inputs{};  // Their values decide shapes, and no device reads them.
  std::vector<int> typed_inputs{};   // Only their types matter.
  std::optional<int>
      bias_axis{};  // If it takes a bias as its third input: the axis of its result that this runs along.
  // Checks the node and gives the types of all outputs that the op can have.
  std::function<Types(const Node&)> infer{};
  std::function<OpCost(const Node&)> cost{};
  std::function<IterationSpace(const Node&)> space = [](const Node& node) { return aligned_space(node); };
  std::function<Parameters(const Node&)> sizes{};  // For reports. Without it they show the attributes.
  std::function<Activation(const Node&)> as_activation{};
  // For a view of one input: which input dimension each output dimension is, if that is all that it does.
  std::function<std::vector<int>(const Node&)> permutation{};
  // For an op from a plug-in. Our own ops have their kernels in the kernels layer.
  std::function<std::vector<Tensor>(const Node&, const std::vector<Tensor>&)> custom_kernel{};

  bool is(Trait trait) const { return (traits & trait) != 0; }
};

inline constexpr int kAnyNumber = 1 << 30;

// const OpFamily kOps("pooling", {{.name = "MaxPool", ...}, ...});
struct OpFamily {
  OpFamily(const std::string& family, std::vector<OpDef> ops);
};

const OpDef* find_op_def(std::string_view type);
const OpDef& require_op_def(std::string_view type);  // Throws InputError, naming the nearest.
std::vector<const OpDef*> all_op_defs();             // By name.

inline bool is(const Node& node, Trait trait) { return node.def != nullptr && node.def->is(trait); }
bool reads_input(const Node& node, std::size_t i);

// Runs the shape rule with the checks that all ops share, and gives one type for each output of the node.
Types infer_types(const Node& node);
// The op's cost with its fused activation and its bytes filled in.
OpCost cost_of(const Node& node);

// Parts of definitions.
Types same_as_input(const Node& node);
OpCost no_arithmetic(const Node& node);
std::function<OpCost(const Node&)> per_output_element(std::int64_t flops);
std::function<OpCost(const Node&)> per_input_element(std::int64_t flops);
OpCost cost_of_macs(std::int64_t macs);
Shape broadcast_shapes(const Node& node, const Shape& a, const Shape& b);
void require_broadcasts_to(const Node& node, std::size_t input, const Shape& shape);
void require_floating(const Node& node, std::size_t input = 0);
void require_integers(const Node& node, std::size_t input);
void require_same_dtype(const Node& node, const std::vector<int>& inputs);  // Of those that are present.

// ONNX's numbers for element types.
std::optional<DataType> data_type_from_onnx(std::int64_t code);
int onnx_code(DataType type);
std::string onnx_type_name(std::int64_t code);  // "FLOAT16"
DataType data_type_attribute(const Node& node, std::string_view name, std::optional<DataType> fallback = std::nullopt);

}  // namespace tilecheck
