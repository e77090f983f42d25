// ONNX Runtime's quantised ops. Products are made in integers. Every other op is its float form between a
// DequantizeLinear and a QuantizeLinear.
#include "graph/ops/composite/quantised.h"

#include <algorithm>
#include <numeric>

#include "graph/ops/composite/fused.h"

namespace tilecheck {

Value* scaled_product(Composer& emit, const Quantised& left, const Quantised& right, Value* integer_bias) {
  Value* sums =
      emit.plus(emit.op("MatMulInteger", {left.values, right.values, left.zero_point, right.zero_point}), integer_bias);
  return emit.op("Mul", {emit.cast(sums, left.scale->type.dtype), emit.op("Mul", {left.scale, right.scale})});
}

namespace {

// An operand is three inputs in a row.
Value* dequantised_operand(const Node& node, Composer& emit, std::size_t first) {
  return emit.op("DequantizeLinear",
                 {required_input(node, first), required_input(node, first + 1), optional_input(node, first + 2)});
}

// By the inputs `scale` and `scale` + 1. Without a zero point, the result has the type of the input `like`.
Value* requantised(const Node& node, Composer& emit, Value* floats, std::size_t scale, std::size_t like = 0) {
  Value* zero_point = node.has_input(scale + 1) ? node.inputs[scale + 1] : emit.scalar(node.input(like).dtype, 0);
  return emit.op("QuantizeLinear", {floats, required_input(node, scale), zero_point});
}

// Runs `compute` on [N, C, spatial...], although the op's images may have their channels last.
Value* with_channels_first(const Node& node, Composer& emit, Value* image, bool channels_last,
                           const std::function<Value*(Value*)>& compute) {
  if (!channels_last) return compute(image);
  node.require(image->type.rank() >= 3, "needs [N, spatial..., C]");
  Shape inward(image->type.shape.size());
  std::iota(inward.begin(), inward.end(), 0);
  Shape outward = inward;
  std::rotate(inward.begin() + 1, inward.end() - 1, inward.end());
  std::rotate(outward.begin() + 1, outward.begin() + 2, outward.end());
  return emit.transpose(compute(emit.transpose(image, inward)), outward);
}

bool has_channels_last(const Node& node) { return node.integer("channels_last", 0) != 0; }

OpDef quantised_unary(const std::string& type, const std::vector<std::string>& attributes = {}) {
  const auto compose = [=](const Node& node, Composer& emit) -> Values {
    Value* result =
        with_channels_first(node, emit, dequantised_operand(node, emit, 0), has_channels_last(node),
                            [&](Value* x) { return emit.op(type, {x}, attributes_named(node, attributes)); });
    return {requantised(node, emit, result, 3)};
  };
  return onnxruntime_op("QLinear" + type, 2, 5, compose).with(attributes);
}

OpDef quantised_binary(const std::string& type) {
  return onnxruntime_op("QLinear" + type, 2, 8, [=](const Node& node, Composer& emit) -> Values {
    return {requantised(node, emit,
                        emit.op(type, {dequantised_operand(node, emit, 0), dequantised_operand(node, emit, 3)}), 6)};
  });
}

// Its attribute "opset" says which Softmax it stands for. Before 13, that spans all the axes from its own on.
Values quantised_softmax(const Node& node, Composer& emit) {
  Value* x = dequantised_operand(node, emit, 0);
  const int axis = node.axis(node.integer("axis", -1), node.shape(0).size());
  const bool flattens = node.integer("opset") < 13 && axis + 1 < node.input(0).rank();
  node.require_supported(!flattens || !x->is_bounded, "the size of its input depends on data");
  Value* result =
      flattens ? emit.reshape(emit.softmax("Softmax", emit.op("Flatten", {x}, {{"axis", axis}}), 1), node.shape(0))
               : emit.softmax("Softmax", x, axis);
  return {requantised(node, emit, result, 3)};
}

Values quantised_concat(const Node& node, Composer& emit) {
  Values parts;
  for (std::size_t i = 2; i < node.inputs.size(); i += 3) parts.push_back(dequantised_operand(node, emit, i));
  return {requantised(node, emit, emit.concat(parts, node.integer("axis")), 0, 2)};
}

Values quantised_where(const Node& node, Composer& emit) {
  Value* chosen =
      emit.op("Where", {node.inputs[0], dequantised_operand(node, emit, 1), dequantised_operand(node, emit, 4)});
  return {requantised(node, emit, chosen, 7, 1)};
}

Values quantised_gemm(const Node& node, Composer& emit) {
  node.require(node.input(0).rank() == 2 && node.input(3).rank() == 2, "the operands must be matrices");
  const auto operand = [&](std::size_t i, const char* flag) {
    Value* matrix = node.integer(flag, 0) != 0 ? emit.transpose(node.inputs[i], {1, 0}) : node.inputs[i];
    return Quantised{matrix, node.inputs[i + 1], node.inputs[i + 2]};
  };
  const Quantised left = operand(0, "transA"), right = operand(3, "transB");
  Value* result = emit.times(scaled_product(emit, left, right, optional_input(node, 6)), node.real("alpha", 1));
  return {node.has_input(7) ? requantised(node, emit, result, 7) : result};
}

Values integer_matmul_to_float(const Node& node, Composer& emit) {
  Value* product = scaled_product(emit, {node.inputs[0], node.inputs[2], optional_input(node, 4)},
                                  {node.inputs[1], node.inputs[3], optional_input(node, 5)});
  return {emit.plus(product, optional_input(node, 6))};
}

Values dynamically_quantised_matmul(const Node& node, Composer& emit) {
  const Values left = emit.op_with_outputs(3, "DynamicQuantizeLinear", {node.inputs[0]});
  Value* product =
      scaled_product(emit, {left[0], left[1], left[2]}, {node.inputs[1], node.inputs[2], optional_input(node, 3)});
  return {emit.plus(product, optional_input(node, 4))};
}

// The standard op, on images whose channels may be last.
OpDef window_in_any_layout(const std::string& name, const std::string& type, int inputs,
                           const std::vector<std::string>& attributes) {
  const auto compose = [=](const Node& node, Composer& emit) -> Values {
    const bool channels_last = name.starts_with("Nhwc") || has_channels_last(node);
    return {with_channels_first(node, emit, node.inputs[0], channels_last, [&](Value* image) {
      Values operands = node.inputs;
      operands[0] = image;
      return emit.op(type, operands, attributes_named(node, attributes));
    })};
  };
  return onnxruntime_op(name, 1, inputs, compose).with(attributes);
}

Values quantised_embedding(const Node& node, Composer& emit) {
  // The three tables, gamma and beta each have a scale and a zero point.
  const auto floats = [&](std::size_t i, Value* values) {
    return emit.op("DequantizeLinear", {values, required_input(node, 6 + i), optional_input(node, 11 + i)});
  };
  const auto rows = [&](std::size_t table, Value* ids) {
    return floats(table, emit.op("Gather", {required_input(node, table), ids}));
  };
  Value* sum = emit.op("Add", {rows(2, node.inputs[0]), rows(3, token_positions(node, emit))});
  if (node.has_input(1)) sum = emit.plus(sum, rows(4, node.inputs[1]));
  return normalised_embedding(node, emit,
                              {sum, floats(5, required_input(node, 5)), floats(6, required_input(node, 6))});
}

const OpFamily kQuantisedOps(
    "quantise",
    {
        quantised_binary("Add"),
        quantised_binary("Mul"),
        quantised_unary("Sigmoid"),
        quantised_unary("LeakyRelu", {"alpha"}),
        quantised_unary("GlobalAveragePool").with({"channels_last"}),
        quantised_unary("AveragePool",
                        {"auto_pad", "ceil_mode", "count_include_pad", "kernel_shape", "pads", "strides"})
            .with({"channels_last"}),
        onnxruntime_op("QLinearSoftmax", 2, 5, quantised_softmax).with({"axis", "opset"}),
        onnxruntime_op("QLinearConcat", 4, kAnyNumber, quantised_concat).with({"axis"}),
        onnxruntime_op("QLinearWhere", 9, 9, quantised_where),
        onnxruntime_op("QGemm", 6, 9, quantised_gemm).with({"alpha", "transA", "transB"}).with_traits(kMultiplies),
        onnxruntime_op("MatMulIntegerToFloat", 4, 7, integer_matmul_to_float).with_traits(kMultiplies),
        onnxruntime_op("DynamicQuantizeMatMul", 3, 5, dynamically_quantised_matmul).with_traits(kMultiplies),
        window_in_any_layout("QLinearConv", "QLinearConv", 9,
                             {"auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"})
            .with({"channels_last"})
            .with_traits(kMultiplies),
        window_in_any_layout("NhwcMaxPool", "MaxPool", 1,
                             {"auto_pad", "ceil_mode", "dilations", "kernel_shape", "pads", "strides"}),
        {.name = "QEmbedLayerNormalization",
         .domain = kOnnxRuntimeDomain,
         .attributes = {"epsilon"},
         .max_inputs = 18,
         .compose = quantised_embedding},
    });

}  // namespace
}  // namespace tilecheck
