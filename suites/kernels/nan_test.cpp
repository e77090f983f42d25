// A NaN that a kernel loses would let `outputs.nonfinite == 0` pass on a broken model.
#include <cmath>

#include "kernels/routines.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;

using Layer = std::function<TensorRef(Builder&, const TensorRef&)>;

constexpr std::int64_t kChannels = 24, kSide = 20, kElements = kChannels * kSide * kSide;

Tensor image_with(std::int64_t place, double value) {
  std::vector<double> values(kElements, -1);
  values[place] = value;
  return {f32({1, kChannels, kSide, kSide}), values};
}

// The numbers of NaN in the result for one in the first element, for none, and for one in the last.
std::vector<std::int64_t> nans_after(const Layer& layer, int threads) {
  Builder b("net", 20);
  b.output(b.op("Identity", {layer(b, b.input("x", image_with(0, 0).type()))}, {}, "y"));
  Session session(b.model(), open_device("cpu"), {.threads = threads});
  session.prepare();
  std::vector<std::int64_t> counts;
  for (const Tensor& x : {image_with(0, NAN), image_with(0, 1), image_with(kElements - 1, NAN)})
    counts.push_back(
        std::ranges::count_if(session.run({{"x", x}}).at("y").values(), [](double y) { return std::isnan(y); }));
  return counts;
}

void expect_nans(const Layer& layer, std::int64_t count) {
  for (const Routines* each : runnable_routines()) {
    const RoutinesInUse in_use(*each);
    for (const int threads : {1, 2})
      EXPECT_THAT(nans_after(layer, threads), ::testing::ElementsAre(count, 0, count))
          << each->lanes << " lanes, " << threads << " threads";
  }
}

TensorRef activated(Builder& b, const std::string& type, const TensorRef& x) {
  if (type == "Clip") return b.op(type, {x, b.constant("least", scalar(0)), b.constant("most", scalar(6))});
  return b.op(type, {x});
}

TEST(Nan, PassesThroughAnActivationThatIsFusedIntoAProduct) {
  for (const std::string type : {"Relu", "LeakyRelu", "Clip", "Sigmoid", "Tanh", "Gelu"}) {
    SCOPED_TRACE(type);
    const auto after = [&](const std::string& product, const Shape& weights, const Attributes& attributes) -> Layer {
      return [=](Builder& b, const TensorRef& x) {
        return activated(b, type, b.op(product, {x, b.weight("w", f32(weights))}, attributes));
      };
    };
    // A corner lies in one window, so it spoils one element of each channel that reads it.
    expect_nans(after("Conv", {32, kChannels, 1, 1}, {}), 32);
    expect_nans(after("Conv", {32, kChannels, 3, 3}, {}), 32);
    expect_nans(after("Conv", {kChannels, 1, 3, 3}, {{"group", kChannels}}), 1);
    expect_nans(after("ConvTranspose", {kChannels, 8, 1, 1}, {}), 8);
    expect_nans(after("MatMul", {kSide, 48}, {}), 48);
  }
}

TEST(Nan, PassesThroughMaximaAndClamps) {
  const auto op = [](const std::string& type, const Attributes& attributes = {}) -> Layer {
    return [=](Builder& b, const TensorRef& x) { return b.op(type, {x}, attributes); };
  };
  for (const std::string type : {"GlobalMaxPool", "ReduceMax", "ReduceMin", "Relu", "Sigmoid", "Tanh", "Exp", "Erf",
                                 "Gelu", "HardSigmoid", "HardSwish", "Softplus", "Elu", "Selu", "Celu", "Mish"}) {
    SCOPED_TRACE(type);
    expect_nans(op(type), 1);
  }
  expect_nans(op("Softmax"), kSide);
  expect_nans(op("MaxPool", {{"kernel_shape", Shape{3, 3}}}), 1);
  expect_nans(op("MaxPool", {{"kernel_shape", Shape{3, 3}}, {"dilations", Shape{2, 2}}}), 1);
}

TEST(Nan, TheMaximumOfMinusInfinitiesIsNotFinite) {
  Builder b;
  b.output(b.op("MaxPool", {b.input("x", f32({1, 1, 1, 3}))}, {{"kernel_shape", Shape{1, 2}}}, "y"));
  EXPECT_THAT(run(b.model(), {{"x", floats({1, 1, 1, 3}, {-INFINITY, -INFINITY, 2})}}).at("y").values(),
              ::testing::ElementsAre(-INFINITY, 2));
}

}  // namespace
}  // namespace tilecheck
