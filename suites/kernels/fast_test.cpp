// The fast kernels, at every width of vector that this processor has. Each is held to the plain loops that take
// float64. The data are small whole numbers, so no order of summing rounds, and the results must be equal.
#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/routines.h"
#include "support/models.h"

namespace tilecheck {
namespace {

using namespace suite;

class Fast : public ::testing::TestWithParam<std::size_t> {
 protected:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % (most - least + 1));
  }
  std::int64_t one_of(const Shape& choices) { return choices[between(0, std::ssize(choices) - 1)]; }
  // Round the edges of vectors and of panels.
  std::int64_t some_channels() { return one_of({1, 3, 4, 7, 8, 9, 16, 17, 31, 32, 33, 70}); }

  Tensor whole_numbers(const TensorType& type, std::int64_t least = -4, std::int64_t most = 4) {
    std::vector<double> values(type.elements());
    for (double& value : values) value = static_cast<double>(between(least, most));
    return {type, values};
  }

  struct Geometry {
    Shape image, kernel;
    Attributes attributes;
  };

  // The image's channels are left at 1.
  Geometry some_geometry() {
    Shape image{between(1, 2), 1}, kernel, strides, dilations, pads, pads_after;
    const std::int64_t rank = between(1, 3);
    for (std::int64_t dim = 0; dim < rank; ++dim) {
      kernel.push_back(between(1, 3));
      strides.push_back(between(1, 2));
      dilations.push_back(one_of({1, 1, 2}));
      pads.push_back(between(0, kernel.back() - 1));
      pads_after.push_back(between(0, kernel.back() - 1));
      image.push_back(5 + between(0, rank == 3 ? 0 : 12 / rank));
    }
    pads.insert(pads.end(), pads_after.begin(), pads_after.end());
    return {image, kernel, {{"kernel_shape", kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}}};
  }

  static Shape joined(Shape first, const Shape& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  // The first operand is an input. So are the others, if `varying`.
  static std::vector<double> result_of(const std::string& type, const std::vector<Tensor>& operands,
                                       const Attributes& attributes = {}, const std::string& activation = "Identity",
                                       bool varying = false) {
    Builder b("net", 20);
    std::vector<TensorRef> inputs;
    Tensors fed;
    for (const Tensor& operand : operands) {
      const std::string name = "in" + std::to_string(inputs.size());
      if (inputs.empty() || varying) fed[name] = operand;
      inputs.push_back(fed.contains(name) ? b.input(name, operand.type()) : b.constant(name, operand));
    }
    b.output(b.op(activation, {b.op(type, inputs, attributes)}, {}, "y"));
    return run(b.model(), fed, {.threads = 2}).at("y").values();
  }

  static std::vector<Tensor> as_doubles(std::vector<Tensor> tensors) {
    for (Tensor& tensor : tensors) tensor = tensor.cast(DataType::kFloat64);
    return tensors;
  }

  void expect_as_in_doubles(const std::string& type, const std::vector<Tensor>& operands,
                            const Attributes& attributes = {}) {
    const std::string activation = between(0, 1) == 0 ? "Relu" : "Identity";
    EXPECT_EQ(result_of(type, operands, attributes, activation, between(0, 3) == 0),
              result_of(type, as_doubles(operands), attributes, activation))
        << type << " of " << operands[0].type() << " and " << operands.back().type();
  }

  static Tensor less(const Tensor& tensor, double zero_point) {
    std::vector<double> values = tensor.values();
    for (double& value : values) value -= zero_point;
    return {{DataType::kFloat64, tensor.shape()}, values};
  }

 private:
  RoutinesInUse in_use_{*runnable_routines()[GetParam()]};
  std::mt19937_64 random_{7};
};

INSTANTIATE_TEST_SUITE_P(Vectors, Fast, ::testing::Range(std::size_t{0}, runnable_routines().size()));

TEST_P(Fast, SumsAndProductsOfElements) {
  for (int i = 0; i < 20; ++i) {
    const TensorType type = f32({between(1, 3), some_channels()});
    for (const char* op : {"Add", "Mul"}) expect_as_in_doubles(op, {whole_numbers(type), whole_numbers(type)});
  }
}

// With a scale of 2, every odd number is a tie.
TEST_P(Fast, BytesRoundToEvenAndSaturate) {
  for (const DataType type : {DataType::kInt8, DataType::kUInt8}) {
    const double least = type == DataType::kInt8 ? -128 : 0, zero_point = least + 101;
    const Tensor floats = whole_numbers(f32({1003}), -400, 400), scale = scalar(2), zero = scalar(zero_point, type);
    std::vector<double> bytes = floats.values(), widened;
    for (double& value : bytes) {
      value = std::clamp(std::nearbyint(value / 2) + zero_point, least, least + 255);
      widened.push_back((value - zero_point) * 2);
    }
    EXPECT_EQ(result_of("QuantizeLinear", {floats, scale, zero}), bytes);
    EXPECT_EQ(result_of("DequantizeLinear", {Tensor({type, {1003}}, bytes), scale, zero}), widened);
  }
}

TEST_P(Fast, Products) {
  for (int i = 0; i < 60; ++i) {
    const std::int64_t rows = one_of({1, 2, 5, 6, 7, 8, 9, 10, 11, 23, 200}),
                       inner = one_of({1, 3, 4, 19, 256, 257, 600});
    const std::int64_t columns = some_channels();
    expect_as_in_doubles(
        "Gemm",
        {whole_numbers(f32({rows, inner})), whole_numbers(f32({columns, inner})), whole_numbers(f32({columns}))},
        {{"transB", 1}});
    expect_as_in_doubles("MatMul",
                         {whole_numbers(f32({3, rows % 10 + 1, inner})), whole_numbers(f32({3, inner, columns}))});
  }
}

TEST_P(Fast, Convolutions) {
  for (int i = 0; i < 80; ++i) {
    auto [image, kernel, attributes] = some_geometry();
    const bool is_depthwise = i % 4 == 0;
    const std::int64_t groups = is_depthwise ? some_channels() : one_of({1, 1, 2});
    const std::int64_t inputs = is_depthwise ? 1 : one_of({1, 3, 16, 33}), outputs = is_depthwise ? 1 : some_channels();
    image[1] = groups * inputs;
    attributes["group"] = groups;
    const Tensor x = whole_numbers(f32(image)), bias = whole_numbers(f32({groups * outputs}));
    expect_as_in_doubles("Conv", {x, whole_numbers(f32(joined({groups * outputs, inputs}, kernel))), bias}, attributes);
    if (i % 3 == 0)
      expect_as_in_doubles("ConvTranspose", {x, whole_numbers(f32(joined({groups * inputs, outputs}, kernel))), bias},
                           attributes);
  }
}

TEST_P(Fast, WinogradConvolutions) {
  for (int i = 0; i < 12; ++i) {
    const std::int64_t inputs = one_of({16, 17, 40}), outputs = one_of({16, 21, 48});
    expect_as_in_doubles("Conv",
                         {whole_numbers(f32({between(1, 2), inputs, between(9, 20), between(9, 20)})),
                          whole_numbers(f32({outputs, inputs, 3, 3})), whole_numbers(f32({outputs}))},
                         {{"pads", Shape{between(0, 2), between(0, 2), between(0, 2), between(0, 2)}}});
  }
}

// Winograd's method subtracts pixels from each other. An overflow must stay an infinity, and stay in its own windows.
TEST_P(Fast, AnInfinityDoesNotBecomeNan) {
  const Tensor x = whole_numbers(f32({1, 16, 12, 12})), weights = whole_numbers(f32({16, 16, 3, 3}), 1, 4);
  x.data<float>()[5 * 12 + 6] = INFINITY;
  const std::vector<double> result = result_of("Conv", {x, weights});
  EXPECT_EQ(std::ranges::count(result, INFINITY), 16 * 9);
  EXPECT_EQ(result, result_of("Conv", as_doubles({x, weights})));
}

TEST_P(Fast, Pools) {
  for (int i = 0; i < 60; ++i) {
    auto [image, kernel, attributes] = some_geometry();
    image[1] = some_channels();
    attributes["ceil_mode"] = between(0, 1);
    const Tensor x = whole_numbers(f32(image), -99, 99);
    expect_as_in_doubles("MaxPool", {x}, attributes);
    attributes["count_include_pad"] = between(0, 1);
    EXPECT_THAT(
        result_of("AveragePool", {x}, attributes),
        ::testing::Pointwise(::testing::DoubleNear(1e-5), result_of("AveragePool", as_doubles({x}), attributes)));
  }
}

// Bytes at the ends of their ranges would saturate the instructions that multiply bytes.
TEST_P(Fast, ProductsOfBytesAreExact) {
  const auto data = [&](const Shape& shape) { return whole_numbers({DataType::kUInt8, shape}, one_of({0, 254}), 255); };
  const auto weights = [&](const Shape& shape) {
    return whole_numbers({DataType::kInt8, shape}, -128, one_of({-127, 127}));
  };
  const Tensor data_zero = scalar(3, DataType::kUInt8), weights_zero = scalar(127, DataType::kInt8);
  const auto expect_exact = [&](const std::string& type, const std::string& plain, const Tensor& x, const Tensor& w,
                                const Attributes& attributes = {}) {
    EXPECT_EQ(result_of(type, {x, w, data_zero, weights_zero}, attributes),
              result_of(plain, {less(x, 3), less(w, 127)}, attributes))
        << x.type() << " and " << w.type();
  };
  for (int i = 0; i < 30; ++i) {
    const std::int64_t inner = one_of({1, 2, 7, 64, 513, 1200});
    const Shape batch = i % 3 == 0 ? Shape{2} : Shape{};
    expect_exact("MatMulInteger", "MatMul", data(joined(batch, {between(1, 14), inner})),
                 weights(joined(batch, {inner, some_channels()})));
    auto [image, kernel, attributes] = some_geometry();
    const std::int64_t groups = one_of({1, 3, 9}), inputs = one_of({1, 1, 3, 16}), outputs = one_of({1, 1, 5, 17});
    image[1] = groups * inputs;
    attributes["group"] = groups;
    expect_exact("ConvInteger", "Conv", data(image), weights(joined({groups * outputs, inputs}, kernel)), attributes);
  }
}

TEST_P(Fast, WeightsOfAFewBits) {
  for (int i = 0; i < 30; ++i) {
    const std::int64_t bits = one_of({2, 4, 8}), block = one_of({16, 32, 128}), inner = one_of({5, 16, 100, 300, 700});
    const std::int64_t columns = some_channels(), blocks = (inner + block - 1) / block;
    const Tensor x = whole_numbers(f32({between(1, 9), inner})), scales = whole_numbers(f32({columns, blocks}));
    const Tensor bytes = whole_numbers({DataType::kUInt8, {columns, blocks, block * bits / 8}}, 0, 255);
    const Tensor widened({DataType::kFloat64, {columns, inner}});
    for (std::int64_t at = 0; at < widened.elements(); ++at) {
      const std::int64_t column = at / inner, k = at % inner, bit = (column * blocks * block + k) * bits;
      const int code = (bytes.data<std::uint8_t>()[bit / 8] >> (bit % 8)) & ((1 << bits) - 1);
      widened.data<double>()[at] =
          (code - (1 << (bits - 1))) * double{scales.data<float>()[column * blocks + k / block]};
    }
    EXPECT_EQ(result_of("com.microsoft.MatMulNBits", {x, bytes, scales},
                        {{"K", inner}, {"N", columns}, {"bits", bits}, {"block_size", block}}),
              result_of("Gemm", as_doubles({x, widened}), {{"transB", 1}}))
        << bits << " bits in blocks of " << block << ", " << widened.type();
  }
}

TEST_P(Fast, ThreadsDoNotChangeAResult) {
  Builder b;
  TensorRef x = b.input("x", f32({1, 32, 30, 30}));
  x = b.conv(x, b.weight("winograd", f32({48, 32, 3, 3})));
  x = b.conv(x, b.weight("depthwise", f32({48, 1, 3, 3})), {{"group", 48}});
  x = b.conv(x, b.weight("grouped", f32({64, 24, 3, 3})), {{"group", 2}});
  x = b.conv(x, b.weight("pointwise", f32({40, 64, 1, 1})));
  x = b.op("Flatten", {b.matmul(x, x)});
  b.output(b.matmul(x, b.weight("dense", f32({40 * 24 * 24, 70})), "y"));
  EXPECT_EQ(run(b.model(), {}, {.threads = 3}).at("y").values(), run(b.model(), {}, {.threads = 1}).at("y").values());
}

TEST_P(Fast, FunctionsAreCloseToTheLibrarys) {
  std::vector<double> values;
  for (int i = -1500; i <= 1500; ++i) values.push_back(std::sinh(i / 300.0));
  const Tensor x = floats({std::ssize(values)}, values);
  for (const std::string type : {"Exp", "Sigmoid", "Tanh", "Erf", "Gelu", "Softmax"}) {
    const std::vector<double> actual = result_of(type, {x}), expected = result_of(type, as_doubles({x}));
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double error = std::abs(actual[i] - expected[i]) / std::max(1.0, std::abs(expected[i]));
      if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
    }
    EXPECT_LT(worst, 4e-7) << type;
  }
}

}  // namespace
}  // namespace tilecheck
