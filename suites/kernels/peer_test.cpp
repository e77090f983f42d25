// Each case runs on our kernels and on ONNX Runtime. They cover what ONNX's own test data lacks: newer opsets, large
// enough sizes for the fast paths, and channels-last operands.
#include <tilecheck/verify.h>

#include "core/text.h"
#include "device_sim/verify_plan.h"
#include "model/onnx_import.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using Operand =
    std::variant<std::monostate, Shape, TensorType, Tensor>;  // Omitted, a float input, an input, a constant.
constexpr std::monostate kOmitted;

struct Case {
  int opset;
  std::string type;
  std::vector<Operand> operands;
  Attributes attributes{};
  int outputs = 1;
};

// A float image passes through a pool that changes nothing but leaves it channels-last.
Model build(const Case& c, bool channels_last) {
  Builder b("case", c.opset);
  std::vector<TensorRef> inputs;
  for (const Operand& operand : c.operands) {
    const std::string name = str_cat("in", inputs.size());
    TensorRef& input = inputs.emplace_back();
    if (const auto* shape = std::get_if<Shape>(&operand)) input = b.input(name, f32(*shape));
    if (const auto* type = std::get_if<TensorType>(&operand)) input = b.input(name, *type);
    if (const auto* value = std::get_if<Tensor>(&operand)) input = b.constant(name, *value);
    if (channels_last && std::holds_alternative<Shape>(operand) && input.type.rank() == 4)
      input = b.op("MaxPool", {input}, {{"kernel_shape", Shape{1, 1}}});
  }
  for (const TensorRef& output : b.op_with_outputs(c.outputs, c.type, inputs, c.attributes)) b.output(output);
  return b.model();
}

Tensor weights(Shape shape, DataType dtype = DataType::kFloat32) {
  return Tensor::random({dtype, std::move(shape)}, 7);
}
Tensor row(const std::vector<double>& values, DataType dtype = DataType::kFloat32) {
  return {{dtype, {std::ssize(values)}}, values};
}
const Shape kImage{2, 6, 9, 11};

void expect_agreement(const std::vector<Case>& cases) {
  try {
    open_device("onnxruntime");
  } catch (const DeviceUnavailableError& error) {
    SUITE_NEEDS(false, error.what());
  }
  for (const Case& c : cases) {
    SCOPED_TRACE(str_cat("case ", &c - cases.data(), ", ", c.type));
    try {
      for (const bool channels_last : {false, true}) {
        const Verification result = verify(build(c, channels_last), "cpu", {}, {.against = "onnxruntime"});
        EXPECT_TRUE(result.passed()) << result.message();
      }
      const Graph graph = import_onnx(build(c, false), {}).graph;
      EXPECT_EQ(sim::plan_fault(graph, sim::make_plan(graph, sim::machine_for({.tiles_per_ipu = 24}))), std::nullopt);
    } catch (const Error& error) {
      ADD_FAILURE() << error.what();
    }
  }
}

TEST(AgainstOnnxRuntime, Elementwise) {
  const TensorType bytes{DataType::kUInt8, {3, 5}}, longs{DataType::kInt64, {3, 5}};
  std::vector<Case> cases{{20, "Gelu", {kImage}, {{"approximate", "tanh"}}},
                          {18, "BitwiseXor", {longs, weights({5}, DataType::kInt64)}},
                          {18, "BitwiseNot", {bytes}},
                          {17, "PRelu", {kImage, weights({6, 1, 1})}},
                          {17, "Pow", {kImage, scalar(3)}},
                          {17, "Pow", {kImage, scalar(2, DataType::kInt64)}},
                          {17, "Sub", {Shape{11}, kImage}},
                          {17, "Max", {kImage, Shape{9, 1}, Shape{6, 1, 11}}},
                          {17, "Where", {TensorType{DataType::kBool, {9, 11}}, kImage, scalar(-1)}},
                          {17, "Clip", {kImage, kOmitted, scalar(0.25)}},
                          {17, "Mod", {longs, row({-3}, DataType::kInt64)}},
                          {17, "Add", {f16({40, 40}), f16({40})}},
                          {19, "Cast", {kImage}, {{"to", 10}}},
                          {17, "Tanh", {row({-20, -0.31, -1e-4, 0, 0.29, 3, 100})}},
                          {17, "Exp", {row({-200, -80, 0, 1, 88})}},
                          {17, "Erf", {row({-6, -0.51, 1e-5, 0.49, 2})}}};
  for (const char* type : {"Gelu", "Mish", "HardSwish", "HardSigmoid", "Sigmoid", "Softplus", "Elu", "Sign", "Abs"})
    cases.push_back({20, type, {kImage}});
  expect_agreement(cases);
}

TEST(AgainstOnnxRuntime, Windows) {
  const Shape two{2, 2}, three{3, 3}, ones{1, 1, 1, 1};
  expect_agreement({
      {17,
       "Conv",
       {kImage, weights({4, 3, 3, 2}), weights({4})},
       {{"group", 2}, {"dilations", two}, {"pads", Shape{0, 1, 2, 0}}, {"strides", Shape{2, 3}}}},
      {17, "Conv", {kImage, Shape{12, 1, 3, 3}}, {{"group", 6}, {"auto_pad", "SAME_LOWER"}, {"strides", two}}},
      {17, "Conv", {kImage, weights({5, 6, 1, 1})}, {{"pads", Shape{2, 2, 2, 2}}}},
      {17, "Conv", {Shape{1, 3, 32, 32}, weights({8, 3, 16, 16})}, {{"strides", Shape{16, 16}}}},
      {17,
       "ConvTranspose",
       {kImage, weights({6, 2, 3, 3}), weights({4})},
       {{"group", 2}, {"strides", two}, {"pads", ones}, {"output_padding", Shape{1, 1}}}},
      {17,
       "ConvTranspose",
       {kImage, weights({6, 3, 2, 2})},
       {{"strides", three}, {"dilations", two}, {"output_padding", Shape{0, 2}}}},
      {17, "ConvTranspose", {kImage, weights({6, 3, 3, 3})}, {{"strides", two}, {"auto_pad", "SAME_UPPER"}}},
      {17,
       "ConvTranspose",
       {Shape{1, 4, 10}, weights({4, 1, 4})},
       {{"group", 4}, {"strides", Shape{2}}, {"pads", Shape{1, 1}}}},
      {19,
       "AveragePool",
       {kImage},
       {{"kernel_shape", three}, {"strides", two}, {"pads", ones}, {"ceil_mode", 1}, {"count_include_pad", 1}}},
      {19,
       "AveragePool",
       {kImage},
       {{"kernel_shape", two}, {"strides", two}, {"ceil_mode", 1}, {"count_include_pad", 1}}},
      {19, "AveragePool", {kImage}, {{"kernel_shape", two}, {"dilations", two}}},
      {17, "MaxPool", {kImage}, {{"kernel_shape", two}, {"strides", two}, {"pads", ones}, {"ceil_mode", 1}}},
      {17, "MaxPool", {kImage}, {{"kernel_shape", three}, {"strides", two}}, 2},
      {17,
       "MaxUnpool",
       {Shape{1, 1, 2, 2}, Tensor({DataType::kInt64, {1, 1, 2, 2}}, {5, 2, 12, 15})},
       {{"kernel_shape", two}, {"strides", two}}},
      {18, "LpPool", {kImage}, {{"kernel_shape", two}, {"p", 3}}},
  });
}

TEST(AgainstOnnxRuntime, Resampling) {
  std::vector<Case> cases{{10, "Resize", {kImage, row({1, 1, 0.6, 2.5})}},
                          {9, "Upsample", {kImage, row({1, 1, 2, 3})}, {{"mode", "linear"}}},
                          {18,
                           "Resize",
                           {kImage, kOmitted, kOmitted, ints({4, 5})},
                           {{"axes", Shape{2, 3}}, {"mode", "linear"}, {"antialias", 1}}},
                          {18,
                           "Resize",
                           {kImage, kOmitted, kOmitted, ints({4, 5})},
                           {{"axes", Shape{2, 3}}, {"mode", "cubic"}, {"antialias", 1}, {"exclude_outside", 1}}},
                          {18,
                           "Resize",
                           {kImage, kOmitted, kOmitted, ints({20, 20})},
                           {{"axes", Shape{2, 3}}, {"keep_aspect_ratio_policy", "not_larger"}}},
                          {16,
                           "RoiAlign",
                           {kImage, floats({2, 4}, {0.5, 1, 8, 7, -1, 2, 12, 4}), ints({1, 0})},
                           {{"output_height", 3}, {"output_width", 2}}}};
  for (const char* mode : {"nearest", "linear", "cubic"}) {
    for (const char* coordinates :
         {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"})
      cases.push_back({19,
                       "Resize",
                       {kImage, kOmitted, row({1, 1, 0.7, 1.6})},
                       {{"mode", mode}, {"coordinate_transformation_mode", coordinates}}});
    for (const char* padding : {"zeros", "border", "reflection"})
      cases.push_back({20, "GridSample", {kImage, Shape{2, 5, 7, 2}}, {{"mode", mode}, {"padding_mode", padding}}});
  }
  expect_agreement(cases);
}

TEST(AgainstOnnxRuntime, Arranging) {
  std::vector<Case> cases{{18, "Split", {kImage}, {{"axis", -1}, {"num_outputs", 3}}, 3},
                          {17, "Slice", {kImage, ints({-1, 1}), ints({-100, 5}), ints({3, 1}), ints({-2, 3})}},
                          {17, "Reshape", {kImage, ints({0, 2, 3, -1})}},
                          {17, "Concat", {kImage, Shape{2, 1, 9, 11}}, {{"axis", 1}}},
                          {17, "Tile", {kImage, ints({1, 2, 1, 3})}},
                          {17, "DepthToSpace", {Shape{1, 8, 3, 5}}, {{"blocksize", 2}, {"mode", "CRD"}}},
                          {17, "Trilu", {kImage, scalar(-2, DataType::kInt64)}},
                          {17, "Gather", {kImage, ints({-1, 2})}, {{"axis", 2}}},
                          {17, "Pad", {kImage, ints({0, -1, 2, -3, 0, 1, -2, 1}), scalar(3)}},
                          {18,
                           "ScatterND",
                           {kImage, Tensor({DataType::kInt64, {2, 2}}, {1, 5, 1, 5}), Shape{2, 9, 11}},
                           {{"reduction", "max"}}}};
  for (const char* mode : {"reflect", "edge", "wrap"})
    cases.push_back({19, "Pad", {kImage, ints({2, 1, 0, 3}), kOmitted, ints({2, -1})}, {{"mode", mode}}});
  expect_agreement(cases);
}

TEST(AgainstOnnxRuntime, ReductionsAndNormalisation) {
  std::vector<Case> cases{{11, "Softmax", {kImage}, {{"axis", 2}}},
                          {13, "Softmax", {kImage}, {{"axis", 1}}},
                          {13, "LogSoftmax", {Shape{3, 300}}},
                          {18, "ReduceMax", {kImage}, {{"noop_with_empty_axes", 1}}},
                          {17, "ArgMax", {kImage}, {{"axis", 1}, {"keepdims", 0}}},
                          {17, "TopK", {kImage, ints({3})}, {{"axis", 2}}, 2},
                          {17, "CumSum", {kImage, scalar(1, DataType::kInt64)}},
                          {17, "LayerNormalization", {kImage, weights({9, 11})}, {{"axis", 2}}, 3},
                          {23, "RMSNormalization", {Shape{2, 5, 64}, weights({64})}},
                          {21, "GroupNormalization", {kImage, weights({6}), weights({6})}, {{"num_groups", 3}}},
                          {17, "InstanceNormalization", {kImage, weights({6}), weights({6})}},
                          {17, "LRN", {kImage}, {{"size", 3}, {"alpha", 0.5F}}},
                          {17, "LpNormalization", {kImage}, {{"axis", 1}}}};
  for (const char* type : {"ReduceMean", "ReduceMin", "ReduceL2", "ReduceLogSumExp"})
    cases.push_back({18, type, {kImage, ints({-1, 1})}, {{"keepdims", 0}}});
  expect_agreement(cases);
}

TEST(AgainstOnnxRuntime, Products) {
  const Tensor zero = scalar(3, DataType::kUInt8), step = scalar(0.05);
  expect_agreement({
      {17, "MatMul", {kImage, weights({11, 40})}},
      {17, "MatMul", {Shape{5, 9}, kImage}},
      {17, "MatMul", {Shape{9}, kImage}},
      {17, "MatMul", {kImage, Shape{11}}},
      {17, "MatMul", {TensorType{DataType::kFloat64, {2, 4, 5}}, weights({5, 3}, DataType::kFloat64)}},
      {17, "Gemm", {Shape{7, 3}, weights({5, 7}), weights({3, 1})}, {{"transA", 1}, {"transB", 1}}},
      {17, "Einsum", {kImage, Shape{2, 4, 6}}, {{"equation", "bchw,bqc->bqhw"}}},
      {17, "Einsum", {Shape{2, 3}, Shape{3, 4}, Shape{4, 5}}, {{"equation", "ij,jk,kl"}}},
      {17, "Einsum", {Shape{3, 4, 4}}, {{"equation", "...ii->..."}}},
      {17,
       "MatMulInteger",
       {TensorType{DataType::kUInt8, {2, 4, 9}}, weights({9, 3}, DataType::kInt8), zero,
        row({1, -1, 0}, DataType::kInt8)}},
      {17,
       "QLinearConv",
       {TensorType{DataType::kUInt8, kImage}, step, zero, weights({2, 6, 3, 3}, DataType::kUInt8), row({0.31, 0.57}),
        row({2, 2}, DataType::kUInt8), step, scalar(100, DataType::kUInt8), row({5, -7}, DataType::kInt32)}},
      {19,
       "QuantizeLinear",
       {kImage, row({0.01, 0.02, 0.03, 0.001, 0.05, 0.06}), row({0, 1, 2, 3, 4, -5}, DataType::kInt8)}},
      {21, "DequantizeLinear", {weights({4, 6}, DataType::kInt8), Shape{4, 2}}, {{"block_size", 3}}},
      {17, "DynamicQuantizeLinear", {kImage}, {}, 3},
  });
}

TEST(AgainstOnnxRuntime, RecurrenceAndAttention) {
  const Shape x{5, 3, 4}, state{2, 3, 6};
  const Tensor lengths = row({5, 2, 4}, DataType::kInt32);
  const Attributes both{{"direction", "bidirectional"}, {"hidden_size", 6}};
  Attributes linear = both;
  linear["linear_before_reset"] = 1;
  expect_agreement({
      {17,
       "LSTM",
       {x, weights({2, 24, 4}), weights({2, 24, 6}), weights({2, 48}), lengths, state, state, weights({2, 18})},
       both,
       3},
      {17, "GRU", {x, weights({2, 18, 4}), weights({2, 18, 6}), weights({2, 36}), lengths, state}, both, 2},
      {17, "GRU", {x, weights({2, 18, 4}), weights({2, 18, 6}), weights({2, 36})}, linear, 2},
      {17,
       "RNN",
       {x, weights({1, 6, 4}), weights({1, 6, 6})},
       {{"direction", "reverse"}, {"hidden_size", 6}, {"activations", std::vector<std::string>{"Relu"}}},
       2},
  });
  const auto agrees = [](const std::string& text) {
    const Verification result =
        verify(onnx_text(text + "output { name: 'y' }", 23, "ir_version: 11"), "cpu", {}, {.against = "onnxruntime"});
    EXPECT_TRUE(result.passed()) << text << result.message();
  };
  const auto integer = [](const char* name, int value) {
    return str_cat("attribute { name: '", name, "' type: INT i: ", value, " } ");
  };
  const std::string q = declare("input", "q", {"2", "4", "5", "8"}),
                    kv = declare("input", "k", {"2", "2", "5", "8"}) + declare("input", "v", {"2", "2", "5", "8"});
  if (IsSkipped()) return;
  agrees(q + kv + node("Attention", "q,k,v", "y", integer("is_causal", 1)));
  agrees(declare("input", "x", {"2", "5", "12"}) + declare("input", "m", {"5", "5"}) +
         node("Attention", "x,x,x,m", "y", integer("q_num_heads", 3) + integer("kv_num_heads", 3)));
  for (const int interleaved : {0, 1})
    agrees(q + declare("input", "c", {"9", "2"}) + declare("input", "s", {"9", "2"}) +
           declare("input", "p", {"2", "5"}, 7) +
           node("RotaryEmbedding", "q,c,s,p", "y",
                integer("interleaved", interleaved) + integer("rotary_embedding_dim", 4) + integer("num_heads", 4)));
}

}  // namespace
}  // namespace tilecheck
