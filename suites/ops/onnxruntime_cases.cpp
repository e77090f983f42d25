// Cases of the ops of ONNX Runtime's own domain.
#include "ops/case.h"

namespace tilecheck::suite {
namespace {

constexpr DataType kU8 = DataType::kUInt8, kS8 = DataType::kInt8, kI32 = DataType::kInt32;
const Shape kTokens{2, 5, 32};

Cases fused_ops() {
  const Tensor ids({kI32, {2, 3}}, {4, 0, 2, 1, 1, 3}), mask({kI32, {2, 3}}, {1, 1, 0, 1, 1, 1}), list = weights({32});
  return {
      {17, "Gelu", {kTokens}},
      {17, "BiasGelu", {kTokens, list}},
      {11, "FastGelu", {kTokens, list}},
      {17, "FastGelu", {kTokens}},
      {17, "QuickGelu", {kTokens}},
      // Gelu(1) is 0.8413447, and Gelu(0) is 0.
      {17,
       "BiasSplitGelu",
       {floats({1, 1, 4}, {1, 5, 0, -1}), row({1, 0, 1, 1})},
       {},
       1,
       {floats({1, 1, 2}, {1.6826895, 0})}},
      {11, "SkipLayerNormalization", {kTokens, kTokens, list}},
      {.opset = 17,
       .type = "SkipLayerNormalization",
       .operands = {kTokens, Shape{5, 32}, list, list, list},
       .gives_sum = true},
      {.opset = 21,
       .type = "SkipSimplifiedLayerNormalization",
       .operands = {kTokens, kTokens, list, list},
       .attributes = {{"epsilon", 0.1F}},
       .gives_sum = true},
      {17, "EmbedLayerNormalization", {ids, mask, Shape{5, 32}, Shape{7, 32}, Shape{2, 32}, list, list, mask}, {}, 3},
      {17,
       "EmbedLayerNormalization",
       {ids, kOmitted, Shape{5, 32}, Shape{7, 32}, kOmitted, list, list, kOmitted, ids},
       {},
       2},
      // In two dimensions, ONNX Runtime's optimiser changes the layout of the result and not that of the addend.
      {17,
       "FusedConv",
       {Shape{2, 6, 9}, weights({4, 6, 3}), weights({4}), Shape{2, 4, 7}},
       {{"activation", "Clip"}, {"activation_params", std::vector{-1.0F, 2.0F}}}},
      {17,
       "FusedConv",
       {kImage, weights({4, 3, 1, 1})},
       {{"group", 2}, {"activation", "HardSigmoid"}, {"activation_params", std::vector{0.3F, 0.4F}}}},
      {17,
       "FusedGemm",
       {Shape{3, 7}, weights({5, 7}), weights({5})},
       {{"transB", 1}, {"activation", "LeakyRelu"}, {"activation_alpha", 0.3F}}},
      {17, "FusedMatMul", {kImage, Shape{2, 6, 4, 11}}, {{"transB", 1}, {"alpha", 0.25F}}},
      {17,
       "FusedMatMul",
       {Shape{4, 2, 3, 5}, Shape{4, 2, 3, 6}},
       {{"transA", 1}, {"transBatchA", 1}, {"transBatchB", 1}}},
      {17, "TransposeMatMul", {Shape{2, 4, 3}, Shape{4, 5}}, {{"transA", 1}}},
      {11, "Trilu", {kImage}, {{"upper", 0}}},
      {11, "GridSample", {kImage, Shape{2, 5, 7, 2}}, {{"mode", "bilinear"}}},
      {11, "GatherND", {kImage, Tensor({kI32, {2, 2}}, {1, 5, 0, 3})}}};
}

Cases packed_weights() {
  const Tensor picks = ints({3, -1, 0});
  Cases cases;
  for (const int bits : {2, 4, 8}) {
    // 80 is two and a half blocks.
    const Attributes sizes{{"K", 80}, {"N", 6}, {"bits", bits}, {"block_size", 32}};
    const Tensor packed = codes({6, 3, 32 * bits / 8}, kU8);
    cases.push_back({21, "MatMulNBits", {Shape{2, 3, 80}, packed, weights({18})}, sizes});
    cases.push_back({21,
                     "MatMulNBits",
                     {Shape{80}, packed, weights({6, 3}), codes({6, (3 * bits + 7) / 8}, kU8), kOmitted, weights({6})},
                     sizes});
  }
  cases.push_back({21,
                   "MatMulNBits",
                   {Shape{3, 32}, codes({6, 2, 8}, kU8), weights({12}), weights({12})},
                   {{"K", 32}, {"N", 6}, {"block_size", 16}}});
  cases.push_back({21,
                   "MatMulNBits",
                   {Shape{3, 32}, codes({6, 2, 8}, kU8), weights({12}), kOmitted, Tensor::random({kI32, {32}}, 1)},
                   {{"K", 32}, {"N", 6}, {"block_size", 16}}});
  for (const int type : {0, 1})
    cases.push_back({17,
                     "MatMulBnb4",
                     {Shape{3, 24}, codes({60}, kU8), weights({8})},
                     {{"K", 24}, {"N", 5}, {"block_size", 16}, {"quant_type", type}}});
  const Attributes blocks{{"block_size", 16}};
  for (const DataType type : {DataType::kInt4, DataType::kUInt4}) {
    cases.push_back({21, "GatherBlockQuantized", {codes({5, 40}, type), picks, weights({5, 3})}, blocks});
    cases.push_back({21,
                     "GatherBlockQuantized",
                     {codes({20, 4, 3}, type), picks, weights({2, 4, 3}), codes({2, 4, 3}, type)},
                     {{"block_size", 16}, {"gather_axis", 1}, {"quantize_axis", 0}}});
  }
  cases.push_back({21, "GatherBlockQuantized", {codes({5, 24}, kU8), picks, weights({5, 3})}, blocks});
  cases.push_back(
      {21, "GatherBlockQuantized", {codes({5, 32}, kU8), picks, weights({5, 4}), codes({5, 2}, kU8)}, blocks});
  // Each row of zero points starts a byte, as their shape says. ONNX Runtime 1.26 reads on from the row before.
  const Tensor zeros({kU8, {2, 8}}, std::vector<double>(16, 0)), zero_points({kU8, {2, 1}}, std::vector{1.0, 2.0});
  cases.push_back({.opset = 21,
                   .type = "GatherBlockQuantized",
                   .operands = {zeros, row({1}, DataType::kInt64), floats({2, 1}, {1, 3}), zero_points},
                   .attributes = blocks,
                   .worked_out = {Tensor(f32({1, 16}), std::vector<double>(16, -6))}});
  cases.push_back(
      {21, "GatherBlockQuantized", {codes({5, 32}, kU8), picks, weights({5, 2})}, {{"block_size", 16}, {"bits", 8}}});
  return cases;
}

Cases quantised_ops() {
  const TensorType image{kU8, kImage}, rows{kU8, {4, 9}};
  const Tensor fine = scalar(0.02), coarse = scalar(0.045), zero = scalar(120, kU8), other_zero = scalar(7, kU8),
               unit = scalar(1.0 / 256);
  const Shape two{2, 2};
  Cases rounded{
      {17, "QLinearAdd", {image, fine, zero, TensorType{kU8, {11}}, coarse, other_zero, coarse, zero}},
      {17, "QLinearMul", {image, fine, zero, image, fine, other_zero, coarse, zero}},
      {17, "QLinearSigmoid", {image, coarse, zero, unit, other_zero}},
      {17, "QLinearLeakyRelu", {image, fine, zero, fine, zero}, {{"alpha", 0.3F}}},
      {17, "QLinearSoftmax", {image, coarse, zero, unit, scalar(0, kU8)}, {{"axis", 1}, {"opset", 13}}},
      {11,
       "QLinearSoftmax",
       {TensorType{kU8, {4, 2, 3}}, coarse, zero, unit, scalar(0, kU8)},
       {{"axis", 1}, {"opset", 11}}},
      {17, "QLinearConcat", {coarse, zero, image, fine, zero, image, coarse, other_zero}, {{"axis", 1}}},
      {17,
       "QLinearWhere",
       {TensorType{DataType::kBool, {11}}, image, fine, zero, image, coarse, other_zero, coarse, zero}},
      {17, "QLinearGlobalAveragePool", {image, coarse, zero, fine, zero}, {{"channels_last", 1}}},
      {17, "QLinearAveragePool", {image, fine, zero, coarse, zero}, {{"kernel_shape", Shape{3, 3}}, {"strides", two}}},
      {17,
       "QLinearConv",
       {image, fine, zero, codes({4, 11, 2, 2}, kU8), fine, zero, scalar(0.4), zero},
       {{"channels_last", 1}}},
      {17,
       "QGemm",
       {rows, fine, zero, codes({3, 9}, kU8), row({0.01, 0.02, 0.03}), row({128, 120, 100}, kU8),
        row({500, -900, 0}, kI32), scalar(0.3), zero},
       {{"transB", 1}, {"alpha", 0.5F}}},
      {17, "QuantizeLinear", {kImage, scalar(1e-4), scalar(30000, DataType::kUInt16)}}};
  for (Case& c : rounded) c.tolerance = kOneStep;

  const Tensor matrix = codes({9, 3}, kU8), scales = row({0.01, 0.02, 0.03}), zeros = row({128, 120, 100}, kU8);
  const Tensor ids({kI32, {2, 3}}, {4, 0, 2, 1, 1, 3}), segments({kI32, {2, 3}}, {1, 1, 0, 0, 1, 1});
  const Tensor for_directions = row({0.004, 0.006}), zeros_for_directions = row({128, 125}, kU8);
  return joined(
      {rounded,
       {{17, "DequantizeLinear", {codes({4, 3}, DataType::kInt4), scales}, {{"axis", 1}}},
        {17, "NhwcMaxPool", {TensorType{kS8, kImage}}, {{"kernel_shape", two}}},
        {17, "QGemm", {rows, fine, zero, matrix, fine, zero}},
        {17, "MatMulIntegerToFloat", {rows, matrix, fine, scales, zero, zeros, weights({3})}},
        {17, "DynamicQuantizeMatMul", {Shape{2, 4, 9}, matrix, scales, zeros, weights({3})}},
        {17,
         "QAttention",
         {TensorType{kU8, kTokens}, codes({32, 96}, kU8), weights({96}), scalar(0.005), scalar(0.004),
          row({5, 3}, kI32), zero, zero},
         {{"num_heads", 4}}},
        {17,
         "QEmbedLayerNormalization",
         {ids, segments, codes({5, 8}, kU8), codes({7, 8}, kU8), codes({2, 8}, kU8), codes({8}, kU8), codes({8}, kU8),
          segments, fine, coarse, fine, fine, coarse, zero, other_zero, zero, zero, other_zero},
         {},
         2},
        {17,
         "DynamicQuantizeLSTM",
         {Shape{5, 1, 4}, codes({2, 4, 24}, kU8), codes({2, 6, 24}, kU8), weights({2, 48}), kOmitted, kOmitted,
          kOmitted, kOmitted, for_directions, zeros_for_directions, for_directions, zeros_for_directions},
         {{"hidden_size", 6}, {"direction", "bidirectional"}},
         3}}});
}

Cases padded_attention() {
  const Attributes heads{{"num_heads", 4}}, causal{{"num_heads", 4}, {"unidirectional", 1}};
  const Tensor projection = weights({32, 96}), bias = weights({96}),
               flags({kI32, {2, 5}}, {1, 1, 0, 1, 0, 0, 1, 1, 1, 1});
  const Shape cached{2, 4, 3, 8}, longer{2, 7, 32};
  return {{11, "Attention", {kTokens, projection, bias, row({5, 3}, kI32)}, heads},
          {17, "Attention", {kTokens, projection, bias, row({5, 3, 1, 0}, kI32)}, heads},
          {17,
           "Attention",
           {kTokens, projection, bias, flags, kOmitted, Shape{2, 4, 5, 5}},
           {{"num_heads", 4}, {"scale", 0.1F}}},
          {17, "Attention", {kTokens, projection, bias}, {{"num_heads", 4}, {"qkv_hidden_sizes", Shape{24, 24, 48}}}},
          {17, "Attention", {kTokens, projection, bias, kOmitted, Shape{2, 2, 4, 3, 8}}, causal, 2},
          {17, "MultiHeadAttention", {kTokens, kTokens, kTokens, bias, flags}, heads},
          {17, "MultiHeadAttention", {kTokens, longer, longer, kOmitted, row({7, 2}, kI32), Shape{1, 4, 5, 7}}, heads},
          {17, "MultiHeadAttention", {kTokens, cached, cached, bias}, heads},
          {17, "MultiHeadAttention", {kTokens, kTokens, kTokens, bias, kOmitted, kOmitted, cached, cached}, causal, 3}};
}

Cases decoder_attention() {
  const auto with = [](Attributes more) {
    more.insert({{"num_heads", 4}, {"kv_num_heads", 2}});
    return more;
  };
  const auto total = [](int length) { return scalar(length, kI32); };
  const Shape step{2, 1, 64}, shared_step{2, 1, 32}, past{2, 2, 6, 16}, prompt{1, 5, 64}, shared_prompt{1, 5, 32},
      table{12, 8};
  const Tensor even = row({6, 6}, kI32), ragged = row({6, 3}, kI32), position = ints({3});
  const Attributes linear{{"q_num_heads", 4}, {"kv_num_heads", 2}};
  return {{21,
           "GroupQueryAttention",
           {prompt, shared_prompt, shared_prompt, kOmitted, kOmitted, row({4}, kI32), total(5)},
           with({{"local_window_size", 2}}),
           3},
          {21,
           "GroupQueryAttention",
           {step, shared_step, shared_step, past, past, ragged, total(7), table, table},
           with({{"do_rotary", 1}}),
           3},
          // A cache that has room, a prompt that goes on from a past, and packed queries, keys and values.
          {21,
           "GroupQueryAttention",
           {step, shared_step, shared_step, past, past, row({3, 1}, kI32), total(4)},
           with({{"softcap", 0.5F}, {"scale", 0.9F}}),
           3},
          {21,
           "GroupQueryAttention",
           {Shape{1, 5, 128}, kOmitted, kOmitted, Shape{1, 2, 3, 16}, Shape{1, 2, 3, 16}, row({7}, kI32), total(8),
            table, table},
           with({{"do_rotary", 1}, {"rotary_interleaved", 1}, {"local_window_size", 4}}),
           3},
          {21,
           "GroupQueryAttention",
           {step, shared_step, shared_step, past, past, even, total(7)},
           with({{"smooth_softmax", 1}}),
           3},
          {21,
           "GroupQueryAttention",
           {step, shared_step, shared_step, past, past, even, total(7), table, table,
            Tensor({DataType::kInt64, {2, 1}}, {9, 2}), Shape{2, 1, 1, 7}, Shape{4}},
           with({{"do_rotary", 1}}),
           3},
          {21, "RotaryEmbedding", {prompt, position, table, table}},
          {21,
           "RotaryEmbedding",
           {Shape{2, 3, 4, 16}, TensorType{DataType::kInt64, {2, 4}}, Shape{12, 4}, Shape{12, 4}},
           {{"interleaved", 1}, {"num_heads", 3}, {"rotary_embedding_dim", 8}}},
          {21,
           "CausalConvWithState",
           {Shape{2, 3, 5}, weights({3, 1, 4}), weights({3}), Shape{2, 3, 3}},
           {{"activation", "silu"}},
           2},
          {21,
           "LinearAttention",
           {Shape{2, 3, 16}, Shape{2, 3, 8}, Shape{2, 3, 12}, Shape{2, 2, 4, 6}, Shape{2, 3, 8}, Shape{2, 3, 2}},
           linear,
           2}};
}

}  // namespace

Cases onnxruntime_cases() {
  Cases cases = joined({fused_ops(), packed_weights(), quantised_ops(), padded_attention(), decoder_attention()});
  for (Case& c : cases) c.type = "com.microsoft." + c.type;
  return cases;
}

}  // namespace tilecheck::suite
