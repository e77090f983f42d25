// Expected counts are worked out by hand, and agree with PyTorch's FlopCounterMode where it has a rule.
#include "core/text.h"
#include "core/text_file.h"
#include "report/ops.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;

Report count(const std::string& type, const std::vector<TensorType>& inputs, const Attributes& attributes = {}) {
  Builder b;
  std::vector<TensorRef> refs;
  for (const TensorType& input : inputs) refs.push_back(b.input(str_cat("in", refs.size()), input));
  b.output(b.op(type, refs, attributes));
  return compile(b.model(), {}, "none");
}

std::pair<double, double> work(const Report& report) {
  return {report.metric("flops.total"), report.metric("bytes.total")};
}

TEST(Cost, OfConvolutions) {
  EXPECT_EQ(work(count("Conv", {f16({32, 3, 224, 224}), f16({64, 3, 7, 7})},
                       {{"strides", Shape{2, 2}}, {"pads", Shape{3, 3, 3, 3}}})),
            std::pair(7552892928.0, 61032832.0));
  EXPECT_EQ(
      work(count("Conv", {f32({8, 64, 56, 56}), f32({128, 16, 3, 3})}, {{"group", 4}, {"pads", Shape{1, 1, 1, 1}}})),
      std::pair(924844032.0, 19341312.0));
}

TEST(Cost, OfATransposedConvolutionFollowsItsInput) {
  EXPECT_EQ(work(count("ConvTranspose", {f16({4, 32, 8, 8}), f16({32, 8, 4, 4})},
                       {{"strides", Shape{2, 2}}, {"pads", Shape{1, 1, 1, 1}}})),
            std::pair(2097152.0, 40960.0));
  EXPECT_EQ(count("ConvTranspose", {f32({1, 3, 2, 2}), f32({3, 1, 2, 2}), f32({1})}, {{"strides", Shape{2, 2}}})
                .metric("model.macs"),
            48);
}

TEST(Cost, OfMatrixProductsCountsEveryBatch) {
  EXPECT_EQ(work(count("Gemm", {f16({64, 1024}), f16({4096, 1024})}, {{"transB", 1}})),
            std::pair(536870912.0, 9043968.0));
  EXPECT_EQ(count("MatMul", {f32({1, 12, 256, 64}), f32({1, 12, 64, 256})}).metric("model.macs"), 50331648);
  EXPECT_EQ(count("MatMul", {f32({5, 1, 2, 3}), f32({7, 3, 4})}).metric("model.macs"), 5 * 7 * 2 * 3 * 4);
  EXPECT_EQ(count("Einsum", {f32({2, 3, 4}), f32({2, 5, 4})}, {{"equation", "bid,bjd->bij"}}).metric("model.macs"),
            2 * 3 * 4 * 5);
  EXPECT_EQ(
      count("Einsum", {f32({2, 3}), f32({3, 4}), f32({4, 5})}, {{"equation", "ij,jk,kl->il"}}).metric("model.macs"),
      2 * 3 * 4 + 2 * 4 * 5);
  for (int n = 1; n <= 9; ++n)
    EXPECT_EQ(count("MatMul", {f32({n, 73}), f32({73, 256})}).metric("flops.total"), n * 37376);
}

TEST(Cost, OfARecurrenceCountsEveryStep) {
  EXPECT_EQ(count("LSTM", {f32({100, 1, 64}), f32({1, 256, 64}), f32({1, 256, 64})}, {{"hidden_size", 64}})
                .metric("model.macs"),
            3276800);
}

TEST(Cost, OfAProductIsTheSameHoweverItsWeightsAreStored) {
  Builder plain, packed, blocked("blocked", 21);
  const Tensor scales = Tensor::random(f32({64, 4}), 1);
  plain.output(plain.matmul(plain.input("x", f32({3, 128})), plain.weight("w", f32({128, 64}))));
  packed.output(packed.op("com.microsoft.MatMulNBits",
                          {packed.input("x", f32({3, 128})), packed.weight("w", {DataType::kUInt8, {64, 4, 16}}),
                           packed.constant("s", scales)},
                          {{"K", 128}, {"N", 64}, {"block_size", 32}}));
  const TensorRef widened =
      blocked.op("DequantizeLinear", {blocked.weight("w", {DataType::kInt4, {64, 128}}), blocked.constant("s", scales)},
                 {{"block_size", 32}});
  blocked.output(blocked.op("Gemm", {blocked.input("x", f32({3, 128})), widened}, {{"transB", 1}}));
  for (const Builder* b : {&plain, &packed, &blocked}) {
    const Report report = compile(b->model(), {}, "none");
    EXPECT_EQ(report.metric("model.macs"), 3 * 128 * 64);
    EXPECT_EQ(report.metric("model.parameters"), 128 * 64);
    for (const char* device : {"none", "ipu-model"})
      EXPECT_EQ(compile(b->model(), {}, device).metric("memory.weights"),
                b == &plain ? 128 * 64 * 4 : 128 * 64 / 2 + 64 * 4 * 4);
  }
}

TEST(Cost, OfAttentionIsItsTwoProductsForEveryQueryHead) {
  Builder b("decoder", 21);
  const TensorRef past = b.input("past", f32({1, 2, 9, 16})), shared = b.input("kv", f32({1, 1, 32}));
  b.output(b.op("com.microsoft.GroupQueryAttention",
                {b.input("q", f32({1, 1, 128})), shared, shared, past, past, b.input("last", {DataType::kInt32, {1}}),
                 b.constant("total", scalar(10, DataType::kInt32))},
                {{"num_heads", 8}, {"kv_num_heads", 2}}));
  const Report report = compile(b.model());
  EXPECT_EQ(report.metric("model.macs"), 2 * 8 * 10 * 16);
  EXPECT_EQ(report.metric("model.parameters"), 0);
  EXPECT_EQ(report.metric("ops.count[type=GroupQueryAttention]"), 1);
  EXPECT_EQ(report.metric("ops.count[type=MatMul]"), 2);
}

TEST(Cost, OfADeformableConvolutionIsThatOfAPlainOne) {
  Builder b("deformed", 19);
  b.output(b.op("DeformConv", {b.input("x", f32({2, 4, 6, 6})), b.weight("w", f32({8, 4, 3, 3})),
                               b.input("offsets", f32({2, 18, 4, 4}))}));
  const Report report = compile(b.model());
  EXPECT_EQ(report.metric("model.macs"), 2 * 4 * 4 * 8 * 4 * 3 * 3);
  EXPECT_EQ(report.metric("model.parameters"), 8 * 4 * 3 * 3);
}

TEST(Cost, OfOtherOpsIsByElement) {
  EXPECT_EQ(count("Softmax", {f16({12, 128, 128})}).metric("flops.total"), 7864320);
  EXPECT_EQ(count("MaxPool", {f32({1, 2, 4, 4})}, {{"kernel_shape", Shape{2, 2}}}).metric("flops.total"),
            2 * 3 * 3 * 4);
  EXPECT_EQ(work(count("Transpose", {f32({8, 8})})), std::pair(0.0, 0.0));
}

TEST(Cost, TheTableHasAnOpsSizesAndUnit) {
  Builder b;
  b.output(
      b.conv(b.input("x", f16({2, 32, 16, 20})), b.weight("w", f16({64, 32, 3, 1})), {{"strides", Shape{1, 2}}}, "c"));
  const CsvTable table = parse_csv(ops_as_csv(compile(b.model())), "ops.csv");
  std::map<std::string, std::string> row;
  for (std::size_t i = 0; i < table.rows[0].cells.size(); ++i) row[table.rows[0].cells[i]] = table.rows[1].cells[i];
  EXPECT_EQ(join(std::vector{row["N"], row["C"], row["H"], row["W"], row["K"], row["P"], row["Q"], row["R"], row["S"],
                             row["stride"]},
                 " "),
            "2 32 16 20 64 14 10 3 1 1x2");
  EXPECT_EQ(row["flops"], str_cat(2 * 2 * 14 * 10 * 64 * 32 * 3));
  EXPECT_EQ(row["matrix_unit"] + " " + row["figures"], "yes simulated");
}

}  // namespace
}  // namespace tilecheck
