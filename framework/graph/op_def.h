// An op is defined once: its shape rule, its cost and its iteration axes. The importer, the passes, the verifier and
// the simulator all ask the definition, so none of them keeps a list of ops.
#pragma once

#include "graph/composer.h"
#include "graph/iteration.h"

namespace tilecheck {

inline constexpr int kNewestOpset = 27;
inline constexpr const char* kOnnxRuntimeDomain = "com.microsoft";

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
  kCasts = 1U << 9U,           // It gives its first input's elements in another type.
  kRearranges = 1U << 10U,     // Each output element is a copy of one of its first input, or is a constant.
  kFills = 1U << 11U,          // Its result is one number, repeated to the shape that its first input gives.
  kReduces = 1U << 12U,        // It combines many elements into one of the same scale, as a sum or a maximum does.
  kRanks = 1U << 13U,          // Its integer results are positions in its input.
  kLimitsRange = 1U << 14U,    // Its result is small even where its input is very large.
  kAnyAttributes = 1U << 15U,  // It does not declare its attributes, as a plug-in's op does not.
  kRandom = 1U << 16U,         // It gives other values each time that it runs.
  kDequantises = 1U << 17U,    // It gives the floats that its first input stands for.
  kAnySizes = 1U << 18U,       // Its composition holds none of its inputs' sizes, so those may depend on data.
  kExact = 1U << 19U,          // It only picks, compares or flips its inputs, so it never rounds.
  kQuantisedForm = 1U << 20U,  // Only a pass makes it, of an op and its quantisation: see ops/quantised_form.h.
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

// What an op does with its inputs, by their positions. An input that is in no list is data.
struct InputRoles {
  std::vector<int> statics{};     // Their values decide shapes, and no device reads them.
  std::vector<int> types_only{};  // Only their types matter.
  std::vector<int> indices{};     // Positions or lengths, which must be in range: see OpDef::index_limit.
  std::vector<int> scales{};      // Scales and zero points of quantisation, which are not the model's parameters.
  std::vector<int> parameters{};  // If stored, they count as the model's parameters whatever their type.
  std::vector<int> fused{};       // Only a pass gives the op these. A model may not.
  std::vector<int> unsized{};     // Their shapes have no bearing on the shape of the result.
};

// Of an op that has bodies.
struct ControlFlow {
  bool branches = false;  // Only one of its bodies runs.
  // How often a body runs, if that does not depend on data.
  std::function<std::optional<std::int64_t>(const Node&)> trips{};
  // How many inputs the op has in the model. The rest are the outer values that its bodies read.
  std::function<std::size_t(const Node&)> own_inputs{};
};

// An op is keyed by its domain, its name and `since`. A model gets the newest definition that is not newer than its
// own version of that domain.
struct OpDef {
  std::string name{};
  std::string domain{};  // Empty for ONNX's own.
  std::string family{};
  std::vector<std::string> attributes{};  // In any version. A node that has another is not supported.
  int since = 1;                          // The oldest version of the domain whose meaning is implemented.
  int min_inputs = 1, max_inputs = 1;
  unsigned traits = 0;
  InputRoles roles{};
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
  // Whether it only copies its first input, given that the result has the same type.
  std::function<bool(const Node&)> is_copy{};
  // The number that each of its indices must be below.
  std::function<std::int64_t(const Node&)> index_limit{};
  // For an op that raises its first input to a constant power, which this gives.
  std::function<std::optional<double>(const Node&)> exponent{};
  std::optional<int> weight_channel_axis{};  // Of a convolution: the axis of its weights that is its output channels.
  std::optional<ControlFlow> control{};
  // Writes it as simpler ops, and gives one value for each output that it can have. An op that has this and no `infer`
  // is a composite: it is always loaded as its parts, and needs no shape rule, cost or kernel of its own.
  std::function<std::vector<Value*>(const Node&, Composer&)> compose{};
  // For an op that is not a composite: whether this node is loaded as its composition, because it is in training mode.
  std::function<bool(const Node&)> is_training{};
  // Whether only running the node can tell the size of its result. Its shape rule then gives a bound: see bounds.h.
  std::function<bool(const Node&)> sized_by_data{};
  // How many of the model's parameters an input holds, if that is not its number of elements.
  std::function<std::optional<std::int64_t>(const Node&, std::size_t input)> packed_parameters{};
  // Other domains that have the same op under the same name, and the op whose kernel runs it there.
  std::vector<std::string> also_in{};
  std::string kernel{};
  // For an op from a plug-in. Our own ops have their kernels in the kernels layer.
  std::function<std::vector<Tensor>(const Node&, const std::vector<Tensor>&)> custom_kernel{};

  bool is(Trait trait) const { return (traits & trait) != 0; }
  bool is_composite() const { return !infer; }
  bool takes_attribute(std::string_view attribute) const;
  std::string qualified_name() const;  // "Relu", or "com.acme.Twice".

  // For definitions that a function makes: unary("Elu", kSimple).with({"alpha"}).
  OpDef with(const std::vector<std::string>& more_attributes) &&;
  OpDef with_traits(unsigned more_traits) &&;
  OpDef also_in_onnxruntime() &&;
};

inline constexpr int kAnyNumber = 1 << 30;

// const OpFamily kOps("pooling", {{.name = "MaxPool", ...}, ...});
struct OpFamily {
  OpFamily(const std::string& family, std::vector<OpDef> ops);
};

std::string qualified_op_name(std::string_view domain, std::string_view name);

// Null if the domain has no such op. For a version older than every definition, the oldest.
const OpDef* find_op_def(std::string_view domain, std::string_view name, int version = kAnyNumber);
// By its qualified name; else this throws UnsupportedError, naming the nearest. `opset` is the version of ONNX's own
// domain; of another, this gives the newest definition.
enum class Composites : std::uint8_t { kRefused, kAllowed };
const OpDef& require_op_def(std::string_view type, int opset = kNewestOpset,
                            Composites composites = Composites::kRefused);
// The newest definition of each op that a model may have, by qualified name.
std::vector<const OpDef*> all_op_defs();

inline bool is(const Node& node, Trait trait) { return node.def != nullptr && node.def->is(trait); }
inline bool is_exact(const Node& node) {
  return is(node, kExact) || is(node, kView) || is(node, kRearranges) || is(node, kShapeOnly) || is(node, kFills);
}
// has_role(node, 1, &InputRoles::indices)
bool has_role(const Node& node, std::size_t input, std::vector<int> InputRoles::* role);
bool reads_input(const Node& node, std::size_t i);
// Whether a type that a user or a pattern wrote means this op. A bare name means an op of another domain only if ONNX's
// own has no such op.
bool is_of_type(const NodeInfo& node, std::string_view type);

// Throws unless the node has as many inputs as its definition takes.
void check_input_count(const Node& node);

// Runs the shape rule with the checks that all ops share, and gives one type for each output of the node.
Types infer_types(const Node& node);
// The op's cost with its fused activation and its bytes filled in.
OpCost cost_of(const Node& node);

// Parts of definitions.
Types same_as_input(const Node& node);
OpCost no_arithmetic(const Node& node);
bool always(const Node& node);
std::function<OpCost(const Node&)> per_output_element(std::int64_t flops);
std::function<OpCost(const Node&)> per_input_element(std::int64_t flops);
OpCost cost_of_macs(std::int64_t macs);
Shape broadcast_shapes(const Node& node, const Shape& a, const Shape& b);
void require_broadcasts_to(const Node& node, std::size_t input, const Shape& shape);
void require_floating(const Node& node, std::size_t input = 0);
void require_integers(const Node& node, std::size_t input);
void require_same_dtype(const Node& node, std::initializer_list<int> inputs);  // Of those that are present.

// ONNX's numbers for element types.
std::optional<DataType> data_type_from_onnx(std::int64_t code);
int onnx_code(DataType type);
std::string onnx_type_name(std::int64_t code);  // "FLOAT16"
DataType data_type_attribute(const Node& node, std::string_view name, std::optional<DataType> fallback = std::nullopt);

}  // namespace tilecheck
