// Expected values are worked out by hand from the ONNX specification.
#include "kernels/array.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;

std::vector<double> apply(const std::string& type, const std::vector<Tensor>& operands,
                          const Attributes& attributes = {}, int opset = 17) {
  Builder b("one", opset);
  std::vector<TensorRef> refs;
  Tensors inputs;
  for (const Tensor& operand : operands)
    inputs[refs.emplace_back(b.input("in" + std::to_string(refs.size()), operand.type())).name] = operand;
  b.output(b.op(type, refs, attributes, "y"));
  return run(b.model(), inputs).at("y").values();
}

TEST(Kernels, SoftmaxKeepsTheMeaningOfItsOpset) {
  EXPECT_THAT(apply("Softmax", {Tensor(f32({2, 3, 4}))}, {}, 11), Each(DoubleNear(1.0 / 12, 1e-7)));
  EXPECT_THAT(apply("Softmax", {Tensor(f32({2, 3, 4}))}, {}, 13), Each(DoubleNear(1.0 / 4, 1e-7)));
}

TEST(Kernels, ResultsAreRoundedToTheirTensorsType) {
  EXPECT_THAT(apply("Add", {scalar(2048, DataType::kFloat16), scalar(1, DataType::kFloat16)}), ElementsAre(2048));
  EXPECT_THAT(apply("Add", {scalar(256, DataType::kBFloat16), scalar(3, DataType::kBFloat16)}), ElementsAre(260));
  EXPECT_THAT(apply("Add", {scalar(200, DataType::kUInt8), scalar(100, DataType::kUInt8)}), ElementsAre(44));
}

TEST(Kernels, ConvolveInDoubles) {
  const Tensor x({DataType::kFloat64, {1, 1, 4}}, {1, 2, 3, 4}), w({DataType::kFloat64, {1, 1, 2}}, {10, 1});
  EXPECT_THAT(apply("Conv", {x, w}, {{"pads", Shape{1, 0}}}), ElementsAre(1, 12, 23, 34));
  EXPECT_THAT(apply("ConvTranspose", {x, w}), ElementsAre(10, 21, 32, 43, 4));
}

TEST(Kernels, UnpoolingPutsMaximaBackInAnOddSize) {
  Builder b;
  const Attributes window{{"kernel_shape", Shape{2, 2}}, {"strides", Shape{2, 2}}};
  const auto pooled = b.op_with_outputs(2, "MaxPool", {b.input("x", f32({1, 1, 2, 3}))}, window);
  b.output(b.op("MaxUnpool", {pooled[0], pooled[1], b.constant("size", ints({1, 1, 2, 3}))}, window, "y"));
  EXPECT_THAT(run(b.model(), {{"x", floats({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6})}}).at("y").values(),
              ElementsAre(0, 0, 0, 0, 5, 0));
}

TEST(Kernels, BadDataIsAnErrorThatNamesTheOp) {
  EXPECT_THAT([] { apply("Gather", {floats({2}, {1, 2}), ints({2})}); },
              Refuses("(Gather): index 2 is out of range for a dimension of size 2"));
  EXPECT_THAT([] { apply("Div", {ints({1}), ints({0})}); }, Refuses("divided by zero"));
}

TEST(Kernels, AQuantisedWeightGivesTheSameResultAtEveryRun) {
  Builder b;
  const TensorRef w = b.op(
      "DequantizeLinear", {b.constant("w", Tensor({DataType::kInt8, {1, 1}}, {-4})), b.constant("scale", scalar(0.5))});
  b.output(b.add(b.matmul(b.input("x", f32({1, 1})), w), b.op("Neg", {w}), "y"));
  Session session(b.model(), "cpu");
  session.prepare();
  for (const double x : {3, 5})
    EXPECT_THAT(session.run({{"x", floats({1, 1}, {x})}}).at("y").values(), ElementsAre(2 - 2 * x));
}

TEST(Kernels, NeverWriteOverTheCallersInput) {
  Builder b;
  b.output(b.relu(b.input("x", f32({2})), "y"));
  const Tensor x = floats({2}, {-1, 1});
  EXPECT_THAT(run(b.model(), {{"x", x}}).at("y").values(), ElementsAre(0, 1));
  EXPECT_THAT(x.values(), ElementsAre(-1, 1));
}

TEST(Array, AReshapeCopiesOnlyWhenItMust) {
  const Array image = Array::allocate(DataType::kFloat32, {1, 6, 4, 5}, channels_last_order(4));
  EXPECT_THAT(image.viewed_as({1, 2, 3, 20})->strides, ElementsAre(::testing::_, 3, 1, 6));
  EXPECT_FALSE(image.viewed_as({1, 24, 5}));
  const Array turned = Array::from(floats({2, 3}, {1, 2, 3, 4, 5, 6})).permuted({1, 0});
  EXPECT_THAT(turned.reshaped({6}).to_tensor(DataType::kFloat32).values(), ElementsAre(1, 4, 2, 5, 3, 6));
}

}  // namespace
}  // namespace tilecheck
