// Random ops. Each node has a generator of its own, which goes on from run to run. It starts from the node's seed, or
// else from its name, so a new session always draws the same numbers. The generator and the distributions are those
// that ONNX Runtime uses, so that the two agree on a seeded model.
#include <algorithm>
#include <cmath>
#include <random>

#include "core/random.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

using Generator = std::minstd_rand0;

Generator& generator_of(Call& call) {
  auto& generator = call.state<std::optional<Generator>>();
  if (generator) return *generator;
  if (!call.node.has("seed")) return generator.emplace(stable_hash<std::uint32_t>(call.node.name));
  const Tensor seed({DataType::kUInt32, {}}, std::vector<double>{call.node.real("seed", 0)});
  return generator.emplace(seed.data<std::uint32_t>()[0]);
}

// `draw` takes a number of the type to draw, and gives a distribution.
template <class Draw>
Kernel drawing(Draw draw) {
  return giving([draw](Call& call) {
    Array result = Array::allocate(call.node.output().dtype, call.shape());
    Generator& generator = generator_of(call);
    with_float_type(result.dtype, [&]<class T>(T) {
      auto distribution = draw(call.node, T{});
      for (T& value : std::span(result.data<T>(), result.elements())) value = distribution(generator);
    });
    return result;
  });
}

const auto kNormal = []<class T>(const Node& node, T) {
  return [mean = node.real("mean", 0), deviation = node.real("scale", 1), standard = std::normal_distribution<T>()](
             Generator& generator) mutable { return standard(generator) * deviation + mean; };
};

const auto kUniform = []<class T>(const Node& node, T) {
  return std::uniform_real_distribution<T>(node.real("low", 0), node.real("high", 1));
};

Array bernoulli(Call& call) {
  const Tensor chances = call.in(0).to_tensor(DataType::kFloat64);
  Generator& generator = generator_of(call);
  std::uniform_real_distribution<double> unit;
  for (double& chance : chances.data<double>()) chance = unit(generator) < chance ? 1 : 0;
  return Array::from(chances);
}

// Its input is the logarithms of weights.
Array multinomial(Call& call) {
  const Tensor logits = call.in(0).to_tensor(DataType::kFloat64);
  const std::int64_t classes = logits.shape()[1], samples = call.shape()[1];
  Array result = Array::allocate(DataType::kInt64, call.shape());
  Generator& generator = generator_of(call);
  std::uniform_real_distribution<double> unit;
  for (std::int64_t row = 0; row < call.shape()[0]; ++row) {
    const std::span<double> sums = logits.data<double>().subspan(row * classes, classes);
    const double largest = std::ranges::max(sums);
    double total = 0;
    for (double& value : sums) value = total += std::exp(value - largest);
    call.node.require(total > 0, "a row of its input has a NaN, an infinity or no class that can be drawn");
    for (std::int64_t i = 0; i < samples; ++i)
      result.data<std::int64_t>()[row * samples + i] =
          std::ranges::upper_bound(sums, unit(generator) * total) - sums.begin();
  }
  return result;
}

const KernelFamily kRandomKernels({
    {"RandomNormal", drawing(kNormal)},
    {"RandomNormalLike", drawing(kNormal)},
    {"RandomUniform", drawing(kUniform)},
    {"RandomUniformLike", drawing(kUniform)},
    {"Bernoulli", giving(bernoulli)},
    {"Multinomial", giving(multinomial)},
});

}  // namespace
}  // namespace tilecheck
