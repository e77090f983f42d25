// Sums of squares overflow float16, however they are spelled.
#include <algorithm>

#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;

constexpr std::int64_t kRow = 512;

// Gives 1 / sqrt(mean(x * x)), for x of shape [1, kRow] and mean 0.
using NormSpelling = std::function<TensorRef(Builder&, const TensorRef& x)>;

TensorRef number(Builder& b, double value) { return b.constant("c" + std::to_string(value), scalar(value)); }
TensorRef inverse_root(Builder& b, const TensorRef& x) { return b.op("Reciprocal", {b.op("Sqrt", {x})}); }

std::map<std::string, NormSpelling> norm_spellings() {
  return {
      {"Flax",
       [](Builder& b, const TensorRef& x) {
         const TensorRef share = number(b, 1.0 / kRow), mean = b.mul(b.op("ReduceSum", {x}), share);
         const TensorRef variance = b.op("Sub", {b.mul(b.op("ReduceSum", {b.mul(x, x)}), share), b.mul(mean, mean)});
         const TensorRef spread =
             b.op("Expand", {b.op("Max", {number(b, 0), variance}), b.constant("row", ints({1, kRow}))});
         return inverse_root(b, b.add(spread, number(b, 1e-6)));
       }},
      {"a negative power",
       [](Builder& b, const TensorRef& x) {
         return b.op("Pow", {b.op("ReduceMean", {b.op("Pow", {x, number(b, 2)})}), number(b, -0.5)});
       }},
      {"ReduceSumSquare",
       [](Builder& b, const TensorRef& x) {
         return inverse_root(b, b.op("Div", {b.op("ReduceSumSquare", {x}), number(b, kRow)}));
       }},
      {"a dot product",
       [](Builder& b, const TensorRef& x) {
         return inverse_root(b, b.op("Div", {b.matmul(x, b.transpose(x, {1, 0})), number(b, kRow)}));
       }},
      {"a pool, and the root last",
       [](Builder& b, const TensorRef& x) {
         const TensorRef mean = b.op("GlobalAveragePool", {b.reshape(b.mul(x, x), {1, 1, kRow})});
         return b.op("Sqrt", {b.op("Reciprocal", {mean})});
       }},
      {"logarithms",
       [](Builder& b, const TensorRef& x) {
         return b.op("Exp", {b.mul(b.op("Log", {b.op("ReduceMean", {b.mul(x, x)})}), number(b, -0.5))});
       }},
  };
}

TEST(Variance, StaysInFloat32HoweverItIsSpelled) {
  std::vector<double> values(kRow, 300);  // The square of 300 is beyond float16.
  std::fill_n(values.begin(), kRow / 2, -300);
  for (const auto& [name, spelling] : norm_spellings()) {
    Builder b;
    const TensorRef x = b.input("x", f32({1, kRow}));
    b.output(b.mul(x, spelling(b, x), "y"));
    const Options half{.precision = Precision::kFloat16};
    EXPECT_NEAR(run(b.model(), {{"x", floats({1, kRow}, values)}}, half).at("y").values().back(), 1, 5e-3) << name;
    EXPECT_EQ(compile(b.model(), half).op("y").dtype, "float16") << name;
  }
}

// The mean is 1000.25, which float16 rounds to 1000. Its square would then be 500 too small.
TEST(Variance, KeepsTheMeanThatItSubtracts) {
  Builder b;
  const TensorRef x = b.input("x", f32({2})), mean = b.op("ReduceMean", {x});
  b.output(b.op("Sqrt", {b.op("Sub", {b.op("ReduceMean", {b.mul(x, x)}), b.mul(mean, mean)})}, {}, "y"));
  EXPECT_NEAR(
      run(b.model(), {{"x", floats({2}, {990.25, 1010.25})}}, {.precision = Precision::kFloat16}).at("y").values()[0],
      10, 0.02);
}

TEST(Variance, ASquareThatIsNotSummedIsLowered) {
  Builder b;
  const TensorRef x = b.input("x", f32({4}));
  b.output(b.op("Tanh", {b.mul(x, x, "square")}));
  EXPECT_EQ(compile(b.model(), {.precision = Precision::kFloat16}).op("square").dtype, "float16");
}

}  // namespace
}  // namespace tilecheck
