// Attention that runs a band at a time must give what its ops give one by one, and what the definition gives.
#include <array>
#include <cmath>
#include <random>

#include "kernels/interpreter.h"
#include "model/onnx_import.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::Each;
using ::testing::Gt;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// No whole number of bands makes so many queries.
constexpr std::int64_t kQueryCount = 203, kKeyCount = 701, kHeadSize = 8;

std::vector<Tensor> seeded_inputs(const Graph& graph) {
  std::mt19937_64 random(5);
  std::vector<Tensor> inputs;
  for (const Value* input : graph.inputs()) {
    std::vector<double> values(input->type.elements());
    for (double& value : values)
      value = input->type.dtype == DataType::kBool ? static_cast<double>(random() % 4 != 0)
                                                   : static_cast<double>(random() % 2001) / 1000 - 1;
    inputs.emplace_back(input->type, values);
  }
  return inputs;
}

void expect_fused_and_unchanged(const Builder& b) {
  const Graph graph = import_onnx(b.model(), {}).graph;
  ASSERT_THAT(find_attention(graph), SizeIs(1));
  const std::vector<Tensor> inputs = seeded_inputs(graph);
  const auto one_by_one = Interpreter(graph, [](const Node&, const auto&) {}).run(inputs).front().values();
  Interpreter fused(graph);
  for (const int threads : {1, 3}) {
    const ThreadCount count(threads);
    EXPECT_TRUE(fused.run(inputs).front().values() == one_by_one) << "on " << threads << " threads";
  }
  EXPECT_THAT(fused.seconds(), Each(Gt(0)));
}

struct Heads {
  explicit Heads(DataType dtype = DataType::kFloat32, std::int64_t heads = 2, std::int64_t key_heads = 2)
      : queries(b.input("q", {dtype, {2, heads, kQueryCount, kHeadSize}})),
        keys(b.input("k", {dtype, {2, key_heads, kKeyCount, kHeadSize}})),
        values(b.input("v", {dtype, {2, key_heads, kKeyCount, kHeadSize}})) {}

  TensorRef scores() { return b.matmul(queries, b.transpose(keys, {0, 1, 3, 2})); }
  void weigh_values(const TensorRef& weights) { b.output(b.matmul(weights, values), "y"); }
  std::vector<AttentionGroup> groups() const { return find_attention(import_onnx(b.model(), {}).graph); }

  Builder b{"attention", 23};
  TensorRef queries, keys, values;
};

TEST(FusedAttention, GivesWhatTheDefinitionGives) {
  Heads h;
  h.b.output(h.b.op("Attention", {h.queries, h.keys, h.values}, {{"is_causal", 1}}), "y");
  ASSERT_THAT(h.groups(), SizeIs(1));
  const std::vector<Tensor> inputs = seeded_inputs(import_onnx(h.b.model(), {}).graph);
  const std::vector<double> q = inputs[0].values(), k = inputs[1].values(), v = inputs[2].values();
  const auto actual = run(h.b.model(), {{"q", inputs[0]}, {"k", inputs[1]}, {"v", inputs[2]}}).at("y").values();
  for (std::int64_t row = 0; row < 4 * kQueryCount; ++row) {
    const std::int64_t first_key = row / kQueryCount * kKeyCount, feature = row % kHeadSize;
    double sum = 0, weights = 0;
    for (std::int64_t key = first_key; key <= first_key + row % kQueryCount; ++key) {
      double score = 0;
      for (std::int64_t i = 0; i < kHeadSize; ++i) score += q[row * kHeadSize + i] * k[key * kHeadSize + i];
      const double weight = std::exp(score / std::sqrt(kHeadSize));
      weights += weight;
      sum += weight * v[key * kHeadSize + feature];
    }
    ASSERT_NEAR(actual[row * kHeadSize + feature], sum / weights, 1e-5) << "in row " << row;
  }
}

TEST(FusedAttention, TakesGroupedHeadsMasksAndCapsInEveryType) {
  for (const DataType dtype : {DataType::kFloat32, DataType::kFloat16, DataType::kFloat64}) {
    for (const TensorType& mask : {TensorType{dtype, {kQueryCount, kKeyCount}}, TensorType{dtype, {2, 1, 1, kKeyCount}},
                                   TensorType{DataType::kBool, {1, 4, kQueryCount, kKeyCount}}}) {
      SCOPED_TRACE(::testing::PrintToString(mask));
      Heads h(dtype, 4, 2);
      h.b.output(h.b.op("Attention", {h.queries, h.keys, h.values, h.b.input("mask", mask)},
                        {{"softcap", 2.F}, {"softmax_precision", 1}}));
      expect_fused_and_unchanged(h.b);
    }
  }
}

// As PyTorch exports it: the weights are read twice, to make a row that is wholly masked zero.
TEST(FusedAttention, TakesAttentionThatIsWrittenOut) {
  Heads h(DataType::kFloat32, 3, 1);
  Builder& b = h.b;
  const TensorRef masked = b.add(b.weight("mask", f32({kQueryCount, kKeyCount})), h.scores());
  const TensorRef limited = b.op("Clip", {masked, b.constant("least", scalar(-0.5))});
  const TensorRef weights = b.op("Softmax", {b.mul(limited, limited)});
  h.weigh_values(b.op("Where", {b.op("IsNaN", {weights}), b.constant("zero", scalar(0)), weights}));
  expect_fused_and_unchanged(b);
}

// Learned queries or keys are weights, and one matrix of them serves the whole batch.
TEST(FusedAttention, TakesWeightsAsAnyOperand) {
  const std::array<Shape, 3> matrices{{{kQueryCount, kHeadSize}, {kHeadSize, kKeyCount}, {kKeyCount, kHeadSize}}};
  for (std::size_t learned = 0; learned < matrices.size(); ++learned) {
    SCOPED_TRACE(learned);
    Builder b("attention");
    const auto operand = [&](std::size_t i, const char* name) {
      const Shape& matrix = matrices[i];
      return i == learned ? b.weight(name, f32(matrix)) : b.input(name, f32({3, matrix[0], matrix[1]}));
    };
    const TensorRef queries = operand(0, "q"), keys = operand(1, "k"), values = operand(2, "v");
    b.output(b.matmul(b.op("Softmax", {b.matmul(queries, keys)}), values));
    expect_fused_and_unchanged(b);
  }
}

TEST(FusedAttention, TakesQuantisedWeights) {
  Heads h;
  const TensorRef scale = h.b.constant("scale", scalar(1e-4));
  const TensorRef codes = h.b.op("QuantizeLinear", {h.b.op("Softmax", {h.scores()}), scale});
  h.weigh_values(h.b.op("DequantizeLinear", {codes, scale}));
  expect_fused_and_unchanged(h.b);
}

TEST(FusedAttention, KeepsTheNanOfAMaskedKey) {
  Heads h;
  h.b.output(h.b.op("Attention", {h.queries, h.keys, h.values}, {{"is_causal", 1}}), "y");
  const Tensor keys = seeded_inputs(import_onnx(h.b.model(), {}).graph)[1];
  keys.data<float>()[(kKeyCount - 1) * kHeadSize] = NAN;
  const std::vector<double> result = run(h.b.model(), {{"k", keys}}).at("y").values();
  EXPECT_TRUE(std::isnan(result.front()));
  EXPECT_FALSE(std::isnan(result.back()));
}

TEST(FusedAttention, LeavesScoresThatAreNeededWhole) {
  Heads shown, down_columns, summed, by_channel;
  const TensorRef weights = shown.b.op("Softmax", {shown.scores()});
  shown.b.output(weights);
  shown.weigh_values(weights);
  down_columns.weigh_values(down_columns.b.op("Softmax", {down_columns.scores()}, {{"axis", 2}}));
  summed.weigh_values(summed.b.op(
      "CumSum", {summed.b.op("Softmax", {summed.scores()}), summed.b.constant("axis", scalar(2, DataType::kInt64))}));
  const TensorRef each = by_channel.b.constant("each", floats({2}, {1, 2}));
  by_channel.weigh_values(by_channel.b.op(
      "Softmax", {by_channel.b.op("BatchNormalization", {by_channel.scores(), each, each, each, each})}));
  for (const Heads* heads : {&shown, &down_columns, &summed, &by_channel}) EXPECT_THAT(heads->groups(), IsEmpty());
}

}  // namespace
}  // namespace tilecheck
