// Cases of ONNX's own ops. They cover what ONNX's test data lacks: large enough sizes for the fast paths, and
// channels-last operands.
#include <cmath>

#include "ops/case.h"

namespace tilecheck::suite {
namespace {

Cases elementwise() {
  const TensorType bytes{DataType::kUInt8, {3, 5}}, longs{DataType::kInt64, {3, 5}}, truths{DataType::kBool, {4, 8}};
  Cases cases{{20, "Gelu", {kImage}, {{"approximate", "tanh"}}},
              {18, "BitwiseXor", {longs, weights({5}, DataType::kInt64)}},
              {20, "Not", {truths}},
              {20, "BitShift", {bytes, row({0, 1, 2, 3, 7}, DataType::kUInt8)}, {{"direction", "LEFT"}}},
              {19, "CastLike", {kImage, f16({1})}},
              {24, "Swish", {kImage}, {{"alpha", 1.5F}}},
              {26, "BitCast", {kImage}, {{"to", 6}}},
              {17, "Dropout", {kImage, scalar(0.3)}},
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
  for (const char* type :
       {"Abs",       "Acos", "Asin", "Asinh",      "Atan",     "Atanh",       "Ceil",      "Celu",
        "Cos",       "Cosh", "Elu",  "Floor",      "Gelu",     "HardSigmoid", "HardSwish", "Identity",
        "LeakyRelu", "Mish", "Neg",  "Reciprocal", "Relu",     "Round",       "Selu",      "Shrink",
        "Sigmoid",   "Sign", "Sin",  "Sinh",       "Softplus", "Softsign",    "Tan"})
    cases.push_back({20, type, {kImage}});
  for (const char* type : {"Acosh", "Log", "Sqrt", "ThresholdedRelu"}) cases.push_back({20, type, {row({1, 1.5, 40})}});
  for (const char* type : {"IsInf", "IsNaN"}) cases.push_back({20, type, {row({1, NAN, -INFINITY})}});
  for (const char* type : {"Div", "Mean", "Min", "Mul", "Sum"}) cases.push_back({20, type, {kImage, Shape{9, 1}}});
  for (const char* type : {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"})
    cases.push_back({20, type, {row({-1, 0, 1}), scalar(0)}});
  for (const char* type : {"And", "Or", "Xor"}) cases.push_back({20, type, {truths, truths}});
  for (const char* type : {"BitwiseAnd", "BitwiseOr"}) cases.push_back({20, type, {bytes, bytes}});
  return cases;
}

Cases windows() {
  const Shape two{2, 2}, three{3, 3}, ones{1, 1, 1, 1};
  return {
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
      {17, "GlobalLpPool", {kImage}, {{"p", 3}}},
      {17, "GlobalAveragePool", {kImage}},
      {17, "GlobalMaxPool", {kImage}},
      {18,
       "Col2Im",
       {Shape{2, 12, 18}, ints({5, 6}), ints({2, 3})},
       {{"strides", Shape{2, 1}}, {"pads", Shape{1, 2, 1, 2}}, {"dilations", Shape{1, 2}}}},
      {19,
       "DeformConv",
       {kImage, weights({4, 3, 2, 3}), Shape{2, 24, 5, 11}, weights({4}), Shape{2, 12, 5, 11}},
       {{"group", 2}, {"offset_group", 2}, {"pads", ones}, {"strides", Shape{2, 1}}}},
      {27,
       "CausalConvWithState",
       {floats({1, 1, 3}, {1, 2, 3}), floats({1, 1, 2}, {10, 1}), row({0.5}), floats({1, 1, 1}, {4})},
       {},
       2,
       {floats({1, 1, 3}, {41.5, 12.5, 23.5}), floats({1, 1, 1}, {3})}},
      {18, "LpPool", {kImage}, {{"kernel_shape", two}, {"p", 3}}},
  };
}

Cases resampling() {
  Cases cases{{10, "Resize", {kImage, row({1, 1, 0.6, 2.5})}},
              {20, "GridSample", {Shape{2, 3, 4, 5, 6}, Shape{2, 2, 3, 4, 3}}, {{"align_corners", 1}}},
              {20, "AffineGrid", {Shape{2, 2, 3}, ints({2, 1, 4, 5})}},
              {20, "AffineGrid", {Shape{2, 3, 4}, ints({2, 1, 3, 4, 5})}, {{"align_corners", 1}}},
              {17,
               "MaxRoiPool",
               {kImage, floats({3, 5}, {0, 1, 2, 17, 13, 1, -4, 0, 7, 30, 1, 40, 40, 50, 50})},
               {{"pooled_shape", Shape{3, 2}}, {"spatial_scale", 0.5F}}},
              {9, "ImageScaler", {Shape{1, 2, 3, 3}}, {{"scale", 0.5F}, {"bias", std::vector{1.0F, -2.0F}}}},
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
  return cases;
}

Cases arranging() {
  const Tensor picks({DataType::kInt64, {2, 2}}, {2, 0, 1, 2});
  Cases cases{{18, "Split", {kImage}, {{"axis", -1}, {"num_outputs", 3}}, 3},
              {17, "Slice", {kImage, ints({-1, 1}), ints({-100, 5}), ints({3, 1}), ints({-2, 3})}},
              {17, "Flatten", {kImage}, {{"axis", -1}}},
              {17, "Squeeze", {Shape{3, 1, 4}, ints({1})}},
              {17, "Unsqueeze", {kImage, ints({-1, 1})}},
              {17, "Transpose", {kImage}, {{"perm", Shape{2, 0, 3, 1}}}},
              {17, "Expand", {Shape{3, 1}, ints({2, 1, 4})}},
              {17, "SpaceToDepth", {Shape{1, 2, 4, 6}}, {{"blocksize", 2}}},
              {17, "Shape", {kImage}, {{"start", -3}, {"end", 3}}},
              {17, "Size", {kImage}},
              {17, "ConstantOfShape", {ints({2, 3})}, {{"value", row({7})}}},
              {17, "EyeLike", {Shape{3, 5}}, {{"k", 1}}},
              {17, "Range", {scalar(5), scalar(-1), scalar(-1.5)}},
              {17, "OneHot", {ints({0, -1, 2}), ints({4}), row({-1, 3})}, {{"axis", 0}}},
              {17, "ReverseSequence", {Shape{4, 3, 2}, ints({4, 1, 2})}},
              {18, "CenterCropPad", {kImage, ints({4, 14})}, {{"axes", Shape{2, -1}}}},
              {17, "GatherElements", {Shape{3, 4}, picks}, {{"axis", 1}}},
              {17, "GatherND", {kImage, picks}, {{"batch_dims", 1}}},
              {10, "Scatter", {Shape{3, 4}, picks, Shape{2, 2}}, {{"axis", 1}}},
              {18, "ScatterElements", {Shape{3, 4}, picks, Shape{2, 2}}, {{"reduction", "mul"}}},
              {24, "TensorScatter", {kImage, Shape{2, 6, 4, 11}, ints({7, 2})}, {{"mode", "circular"}}},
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
  return cases;
}

Cases reductions_and_norms() {
  Cases cases{
      {11, "Softmax", {kImage}, {{"axis", 2}}},
      {13, "Softmax", {kImage}, {{"axis", 1}}},
      {13, "LogSoftmax", {Shape{3, 300}}},
      {18, "ReduceMax", {kImage}, {{"noop_with_empty_axes", 1}}},
      {17, "ArgMax", {kImage}, {{"axis", 1}, {"keepdims", 0}}},
      {17, "ArgMin", {kImage}, {{"axis", -1}}},
      {13, "Hardmax", {kImage}, {{"axis", 1}}},
      {26, "CumProd", {kImage, scalar(-1, DataType::kInt64)}, {{"reverse", 1}, {"exclusive", 1}}},
      {17, "MeanVarianceNormalization", {kImage}},
      {17, "BatchNormalization", {kImage, weights({6}), weights({6}), weights({6}), row({1, 2, 3, 4, 5, 6})}},
      {17,
       "BatchNormalization",
       {kImage, weights({6}), weights({6}), weights({6}), row({1, 2, 3, 4, 5, 6})},
       {{"training_mode", 1}},
       3},
      {17, "SimplifiedLayerNormalization", {Shape{2, 5, 64}, weights({64})}, {{"epsilon", 0.1F}}},
      {18, "ReduceLogSum", {row({1, 2, 3})}},
      {17, "NegativeLogLikelihoodLoss", {Shape{3, 4}, ints({1, -100, 3}), row({1, 2, 3, 4})}, {{"ignore_index", -100}}},
      {12,
       "SoftmaxCrossEntropyLoss",
       {Shape{2, 4, 2}, Tensor({DataType::kInt64, {2, 2}}, {0, 3, 1, 2})},
       {{"ignore_index", 3}},
       2},
      {17, "TopK", {kImage, ints({3})}, {{"axis", 2}}, 2},
      {17, "CumSum", {kImage, scalar(1, DataType::kInt64)}},
      {17, "LayerNormalization", {kImage, weights({9, 11})}, {{"axis", 2}}, 3},
      {23, "RMSNormalization", {Shape{2, 5, 64}, weights({64})}},
      {21, "GroupNormalization", {kImage, weights({6}), weights({6})}, {{"num_groups", 3}}},
      {17, "InstanceNormalization", {kImage, weights({6}), weights({6})}},
      {17, "LRN", {kImage}, {{"size", 3}, {"alpha", 0.5F}}},
      {17, "LpNormalization", {kImage}, {{"axis", 1}}}};
  for (const char* type : {"ReduceMean", "ReduceMin", "ReduceL1", "ReduceL2", "ReduceLogSumExp", "ReduceProd",
                           "ReduceSum", "ReduceSumSquare"})
    cases.push_back({18, type, {kImage, ints({-1, 1})}, {{"keepdims", 0}}});
  return cases;
}

Cases products() {
  const Tensor zero = scalar(3, DataType::kUInt8), step = scalar(0.05);
  return {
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
      {21,
       "DequantizeLinear",
       {codes({5, 7}, DataType::kInt4), Shape{2, 7}, codes({2, 7}, DataType::kInt4)},
       {{"axis", 0}, {"block_size", 3}}},
      {21, "DequantizeLinear", {weights({4, 6}, DataType::kFloat8E4M3FN), Shape{6}}},
      {17, "Det", {Shape{2, 5, 5}}},
      {17,
       "ConvInteger",
       {TensorType{DataType::kUInt8, kImage}, codes({2, 6, 3, 3}, DataType::kUInt8), zero},
       {{"pads", Shape{1, 0, 1, 0}}}},
      {.opset = 17,
       .type = "QLinearMatMul",
       .operands = {TensorType{DataType::kUInt8, {4, 9}}, step, zero, codes({9, 3}, DataType::kUInt8), step,
                    scalar(128, DataType::kUInt8), scalar(3), zero},
       .tolerance = kOneStep},
      {17, "DynamicQuantizeLinear", {kImage}, {}, 3},
  };
}

Cases recurrences() {
  const Shape x{5, 3, 4}, state{2, 3, 6};
  const Tensor lengths = row({5, 2, 4}, DataType::kInt32);
  const Attributes both{{"direction", "bidirectional"}, {"hidden_size", 6}};
  Attributes linear = both;
  linear["linear_before_reset"] = 1;
  return {
      {17,
       "LSTM",
       {x, weights({2, 24, 4}), weights({2, 24, 6}), weights({2, 48}), lengths, state, state, weights({2, 18})},
       both,
       3},
      {17, "GRU", {x, weights({2, 18, 4}), weights({2, 18, 6}), weights({2, 36}), lengths, state}, both, 2},
      {17,
       "LSTM",
       {x, weights({1, 24, 4}), weights({1, 24, 6})},
       {{"hidden_size", 6},
        {"activations", std::vector<std::string>{"HardSigmoid", "Softsign", "ScaledTanh"}},
        {"activation_alpha", std::vector{0.25F, 2.0F}},
        {"activation_beta", std::vector{0.4F, 0.5F}}},
       3},
      // The state is 1 * [2], and then that plus 2 * [3]. The queries are 1 and 10.
      {27,
       "LinearAttention",
       {floats({1, 2, 1}, {1, 10}), floats({1, 2, 1}, {1, 2}), floats({1, 2, 1}, {2, 3})},
       {{"q_num_heads", 1}, {"kv_num_heads", 1}, {"update_rule", "linear"}},
       2,
       {floats({1, 2, 1}, {2, 80}), floats({1, 1, 1, 1}, {8})}},
      {17, "GRU", {x, weights({2, 18, 4}), weights({2, 18, 6}), weights({2, 36})}, linear, 2},
      {17,
       "RNN",
       {x, weights({1, 6, 4}), weights({1, 6, 6})},
       {{"direction", "reverse"}, {"hidden_size", 6}, {"activations", std::vector<std::string>{"Relu"}}},
       2},
  };
}

Cases attention() {
  const Shape queries{2, 4, 5, 8}, shared{2, 2, 5, 8}, past{2, 2, 3, 8}, tokens{2, 5, 12};
  Cases cases{{23, "Attention", {queries, shared, shared}, {{"is_causal", 1}}},
              {23, "Attention", {tokens, tokens, tokens, Shape{5, 5}}, {{"q_num_heads", 3}, {"kv_num_heads", 3}}},
              {23,
               "Attention",
               {queries, shared, shared, Shape{5, 8}, past, past},
               {{"scale", 0.7F}, {"qk_matmul_output_mode", 3}},
               4},
              {23, "Attention", {queries, shared, shared}, {{"softcap", 0.5F}}},
              {24, "Attention", {queries, shared, shared, kOmitted, kOmitted, kOmitted, ints({2, 5})}}};
  for (const int interleaved : {0, 1})
    cases.push_back({23,
                     "RotaryEmbedding",
                     {queries, Shape{9, 2}, Shape{9, 2}, TensorType{DataType::kInt64, {2, 5}}},
                     {{"interleaved", interleaved}, {"rotary_embedding_dim", 4}, {"num_heads", 4}}});
  return cases;
}

Cases signals() {
  const Tensor four = scalar(4, DataType::kInt64), twelve = scalar(12, DataType::kInt64);
  Cases cases{{17, "DFT", {Shape{2, 15, 3, 2}}},
              {20, "DFT", {Shape{2, 3, 7, 1}, twelve}, {{"onesided", 1}}},
              {20, "DFT", {Shape{2, 16, 3, 2}, twelve, scalar(1, DataType::kInt64)}, {{"inverse", 1}}},
              {20, "DFT", {Shape{2, 1, 2}}},
              {17, "STFT", {Shape{2, 50, 1}, four, weights({12})}},
              {17, "STFT", {Shape{2, 50}, four, kOmitted, twelve}, {{"onesided", 0}}},
              {17,
               "MelWeightMatrix",
               {twelve, scalar(64, DataType::kInt64), scalar(8000, DataType::kInt64), scalar(50), scalar(3800)}}};
  for (const char* type : {"BlackmanWindow", "HammingWindow", "HannWindow"})
    for (const int periodic : {0, 1}) cases.push_back({17, type, {twelve}, {{"periodic", periodic}}});
  return cases;
}

Cases selections() {
  const TensorType truths{DataType::kBool, {9}}, one{DataType::kInt64, {1}};
  return {{17, "NonZero", {TensorType{DataType::kBool, {3, 4, 5}}}},
          {17, "Compress", {kImage, truths}, {{"axis", 2}}},
          {17, "Compress", {kImage, truths}},
          {17, "Unique", {TensorType{DataType::kInt8, {20, 20}}}, {{"sorted", 0}}, 4},
          {17, "Unique", {floats({2, 4}, {1, 0, 1, 0, 5, 7, 5, 6})}, {{"axis", 1}}, 4},
          {17, "NonMaxSuppression", {Shape{2, 40, 4}, Shape{2, 3, 40}, ints({9}), row({0.2}), row({-0.5})}},
          {17, "Slice", {Shape{300, 2}, one, ints({290}), ints({0}), ints({3})}}};
}

Cases random_draws() {
  const Attributes normal{{"seed", 5.0F}, {"mean", 2.0F}, {"scale", 3.0F}}, uniform{{"seed", 9.0F}, {"low", -4.0F}};
  return {{17, "RandomNormal", {}, {{"seed", 5.0F}, {"shape", Shape{3, 5}}}},
          {17, "RandomUniform", {}, {{"seed", 5.0F}, {"shape", Shape{3, 5}}, {"dtype", 11}}},
          {17, "RandomNormalLike", {Shape{3, 5}}, normal},
          {17, "RandomUniformLike", {Shape{3, 5}}, uniform},
          {17, "Multinomial", {Shape{3, 5}}, {{"seed", 2.0F}, {"sample_size", 20}}},
          {17, "Bernoulli", {row({0, 1, 1, 0})}, {}, 1, {row({0, 1, 1, 0})}}};
}

}  // namespace

Cases standard_cases() {
  return joined({elementwise(), windows(), resampling(), arranging(), reductions_and_norms(), products(), recurrences(),
                 attention(), signals(), selections(), random_draws()});
}

}  // namespace tilecheck::suite
