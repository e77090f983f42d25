// The ops into which ONNX Runtime's optimisers fuse several. Each is written out as those again.
#include "graph/ops/composite/fused.h"

#include <algorithm>
#include <numeric>

#include "core/text.h"

namespace tilecheck {
namespace {

Attributes fused_norm_epsilon(const Node& node) { return {{"epsilon", node.real("epsilon", 1e-12F)}}; }

}  // namespace

OpDef onnxruntime_op(const std::string& name, int min_inputs, int max_inputs, decltype(OpDef::compose) compose) {
  return {.name = name,
          .domain = kOnnxRuntimeDomain,
          .min_inputs = min_inputs,
          .max_inputs = max_inputs,
          .traits = kAnySizes,
          .compose = std::move(compose)};
}

Value* token_positions(const Node& node, Composer& emit) {
  node.require(node.input(0).rank() == 2, "the ids must be [batch, sequence]");
  return emit.counting(node.shape(0)[1]);
}

// The second result is the number of tokens in each batch that its mask keeps.
Values normalised_embedding(const Node& node, Composer& emit, const Values& operands) {
  constexpr std::size_t kMask = 7;
  Value* result = emit.op("LayerNormalization", operands, fused_norm_epsilon(node));
  Value* lengths = nullptr;
  if (node.has_output(1))
    lengths = node.has_input(kMask) ? emit.reduce("ReduceSum", node.inputs[kMask], {1}, false)
                                    : emit.filled({DataType::kInt32, {node.shape(0)[0]}}, 0);
  return {result, lengths, operands[0]};
}

namespace {

Values embedding(const Node& node, Composer& emit) {
  const auto rows = [&](std::size_t table, Value* ids) {
    return emit.op("Gather", {required_input(node, table), ids});
  };
  node.require(node.input(0).rank() == 2, "the ids must be [batch, sequence]");
  Value* sum = emit.op(
      "Add", {rows(2, node.inputs[0]), rows(3, node.has_input(8) ? node.inputs[8] : token_positions(node, emit))});
  if (node.has_input(1)) sum = emit.plus(sum, rows(4, node.inputs[1]));
  return normalised_embedding(node, emit, {sum, required_input(node, 5), required_input(node, 6)});
}

Values skip_layer_norm(const Node& node, Composer& emit) {
  Value* sum = emit.plus(emit.plus(node.inputs[0], optional_input(node, 4)), node.inputs[1]);
  const int outputs = node.has_output(1) || node.has_output(2) ? 3 : 1;
  Values results = emit.op_with_outputs(outputs, "LayerNormalization", {sum, node.inputs[2], optional_input(node, 3)},
                                        fused_norm_epsilon(node));
  results.resize(3);
  results.push_back(sum);
  return results;
}

Values skip_root_mean_square_norm(const Node& node, Composer& emit) {
  Value* sum = emit.plus(emit.plus(node.inputs[0], optional_input(node, 3)), node.inputs[1]);
  return {emit.op("RMSNormalization", {sum, node.inputs[2]}, fused_norm_epsilon(node)), nullptr, nullptr, sum};
}

OpDef gelu_with_bias(const char* name, int min_inputs, const char* approximate) {
  return onnxruntime_op(name, min_inputs, 2, [approximate](const Node& node, Composer& emit) -> Values {
    return {emit.op("Gelu", {emit.plus(node.inputs[0], optional_input(node, 1))}, {{"approximate", approximate}})};
  });
}

// The second half of the channels gates the first.
Values gated_gelu(const Node& node, Composer& emit) {
  node.require(node.input(1).rank() == 1 && node.shape(1)[0] % 2 == 0, "the bias must be a list of even length");
  const std::int64_t half = node.shape(1)[0] / 2;
  Value* sum = emit.plus(node.inputs[0], node.inputs[1]);
  return {emit.op("Mul", {emit.slice(sum, -1, 0, half), emit.op("Gelu", {emit.slice(sum, -1, half, 2 * half)})})};
}

decltype(OpDef::compose) swish(float default_alpha) {
  return [default_alpha](const Node& node, Composer& emit) -> Values {
    Value* const x = node.inputs[0];
    return {emit.op("Mul", {x, emit.op("Sigmoid", {emit.times(x, node.real("alpha", default_alpha))})})};
  };
}

// `parameters` are in the order in which ONNX lists the activation's attributes.
Value* fused_activation(const Node& node, Composer& emit, Value* x, const std::vector<float>& parameters) {
  static const std::map<std::string, std::vector<std::string>> kParameters{{"Relu", {}},
                                                                           {"Sigmoid", {}},
                                                                           {"Tanh", {}},
                                                                           {"Softplus", {}},
                                                                           {"Softsign", {}},
                                                                           {"HardSwish", {}},
                                                                           {"LeakyRelu", {"alpha"}},
                                                                           {"Elu", {"alpha"}},
                                                                           {"ThresholdedRelu", {"alpha"}},
                                                                           {"HardSigmoid", {"alpha", "beta"}},
                                                                           {"Selu", {"alpha", "gamma"}},
                                                                           {"Clip", {"min", "max"}}};
  const std::string type = node.text("activation", "");
  if (type.empty()) return x;
  if (!kParameters.contains(type)) node.unsupported("the activation " + quote(type) + " is not supported");
  const std::vector<std::string>& names = kParameters.at(type);
  Values operands{x};
  Attributes attributes;
  for (std::size_t i = 0; i < std::min(names.size(), parameters.size()); ++i) {
    if (type == "Clip" && emit.opset() >= 11) {
      operands.push_back(emit.scalar(x->type.dtype, parameters[i]));
    } else {
      attributes[names[i]] = parameters[i];
    }
  }
  return emit.op(type, operands, attributes);
}

const std::vector<std::string> kConvAttributes{"auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"};
const std::vector<std::string> kGemmAttributes{"alpha", "beta", "transA", "transB"};

Values fused_conv(const Node& node, Composer& emit) {
  Value* sums = emit.op("Conv", {node.inputs[0], node.inputs[1], optional_input(node, 2)},
                        attributes_named(node, kConvAttributes));
  return {fused_activation(node, emit, emit.plus(sums, optional_input(node, 3)), node.reals("activation_params"))};
}

Values fused_gemm(const Node& node, Composer& emit) {
  std::vector<float> parameters;
  for (const char* name : {"activation_alpha", "activation_beta", "activation_gamma"})
    if (node.has(name)) parameters.push_back(node.real(name, 0));
  return {
      fused_activation(node, emit, emit.op("Gemm", node.inputs, attributes_named(node, kGemmAttributes)), parameters)};
}

// transBatch moves the first dimension behind the other batch dimensions. Then trans swaps the last two.
Values fused_matmul(const Node& node, Composer& emit) {
  const auto operand = [&](std::size_t i, const std::string& letter) {
    Shape order(node.shape(i).size());
    std::iota(order.begin(), order.end(), 0);
    if (order.size() > 2 && node.integer("transBatch" + letter, 0) != 0)
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (order.size() > 1 && node.integer("trans" + letter, 0) != 0) std::swap(order[order.size() - 2], order.back());
    return emit.transpose(node.inputs[i], order);
  };
  return {emit.times(emit.op("MatMul", {operand(0, "A"), operand(1, "B")}), node.real("alpha", 1))};
}

const OpFamily kFusedOps(
    "fused", {
                 {.name = "Swish", .attributes = {"alpha"}, .since = 24, .traits = kAnySizes, .compose = swish(1)},
                 onnxruntime_op("QuickGelu", 1, 1, swish(1.702F)).with({"alpha"}),
                 gelu_with_bias("BiasGelu", 2, "none"),
                 gelu_with_bias("FastGelu", 1, "tanh"),
                 onnxruntime_op("BiasSplitGelu", 2, 2, gated_gelu),
                 onnxruntime_op("SkipLayerNormalization", 3, 5, skip_layer_norm).with({"epsilon"}),
                 onnxruntime_op("SkipSimplifiedLayerNormalization", 3, 4, skip_root_mean_square_norm).with({"epsilon"}),
                 {.name = "EmbedLayerNormalization",
                  .domain = kOnnxRuntimeDomain,
                  .attributes = {"epsilon", "mask_index_type"},
                  .max_inputs = 9,
                  .compose = embedding},
                 onnxruntime_op("FusedConv", 2, 4, fused_conv)
                     .with(kConvAttributes)
                     .with({"activation", "activation_params"})
                     .with_traits(kMultiplies),
                 onnxruntime_op("FusedGemm", 2, 3, fused_gemm)
                     .with(kGemmAttributes)
                     .with({"activation", "activation_alpha", "activation_beta", "activation_gamma"})
                     .with_traits(kMultiplies),
                 onnxruntime_op("FusedMatMul", 2, 2, fused_matmul)
                     .with({"alpha", "transA", "transB", "transBatchA", "transBatchB"})
                     .with_traits(kMultiplies),
                 onnxruntime_op("TransposeMatMul", 2, 2, fused_matmul)
                     .with({"alpha", "transA", "transB"})
                     .with_traits(kMultiplies),
             });

}  // namespace
}  // namespace tilecheck
