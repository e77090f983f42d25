// Fourier transforms, and the windows and filters that go with them.
#include "graph/ops/signal.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/elements.h"
#include "core/work.h"

namespace tilecheck {
namespace {

constexpr int kOpsetWithAxisAsInput = 20;
constexpr std::int64_t kLongestTransform = std::int64_t{1} << 26, kMostMelBands = 1 << 16;

double number_at(const Node& node, std::size_t input) {
  node.require(node.input(input).elements() == 1, "its sizes and rates must be scalars");
  return node.constant(input).values()[0];
}

std::int64_t length_at(const Node& node, std::size_t input) {
  const double length = number_at(node, input);
  node.require(length >= 1 && length <= kLongestTransform, "a length is out of range");
  return static_cast<std::int64_t>(length);
}

}  // namespace

Transform dft_transform(const Node& node) {
  require_floating(node);
  const Shape& shape = node.shape(0);
  node.require(shape.size() >= 2 && (shape.back() == 1 || shape.back() == 2),
               "the last dimension of a signal must be 1 or 2");
  const Shape axis = node.has_input(2) ? integers_of(node.constant(2))
                                       : Shape{node.integer("axis", node.opset < kOpsetWithAxisAsInput ? 1 : -2)};
  node.require(axis.size() == 1, "the axis must be a scalar");
  Transform transform{.axis = node.axis(axis[0], shape.size()),
                      .inverse = node.integer("inverse", 0) != 0,
                      .one_sided = node.integer("onesided", 0) != 0};
  node.require(transform.axis < node.input(0).rank() - 1, "the axis cannot be the last");
  const std::int64_t given = shape[transform.axis];
  transform.length = node.has_input(1) ? length_at(node, 1) : transform.parts() == 1 ? 2 * (given - 1) : given;
  node.require(transform.length > 0, "the signal is empty");
  return transform;
}

Transform stft_transform(const Node& node) {
  require_floating(node);
  // ONNX Runtime also takes a real signal without the last dimension, and exporters write that.
  const Shape& signal = node.shape(0);
  node.require(signal.size() == 2 || (signal.size() == 3 && (signal[2] == 1 || signal[2] == 2)),
               "the signal must be [batch, length, 1 or 2]");
  node.require(!node.has_input(2) || node.input(2).rank() == 1, "the window must be a list");
  const std::int64_t length = node.has_input(3)   ? length_at(node, 3)
                              : node.has_input(2) ? node.shape(2)[0]
                                                  : node.shape(0)[1];
  node.require(!node.has_input(2) || node.shape(2)[0] == length, "the window must be as long as a frame");
  node.require(length > 0 && length <= node.shape(0)[1], "the signal is shorter than a frame");
  return {.axis = 2, .length = length, .one_sided = node.integer("onesided", 1) != 0};
}

std::int64_t frame_step(const Node& node) { return length_at(node, 1); }

namespace {

Types infer_dft(const Node& node) {
  const Transform transform = dft_transform(node);
  TensorType type = node.input(0);
  type.shape[transform.axis] = transform.results();
  type.shape.back() = transform.parts();
  return {type};
}

Types infer_stft(const Node& node) {
  const Transform transform = stft_transform(node);
  const std::int64_t frames = (node.shape(0)[1] - transform.length) / frame_step(node) + 1;
  return {{node.input(0).dtype, {node.shape(0)[0], frames, transform.results(), 2}}};
}

// By convention, a fast transform takes 5 n log2(n).
OpCost transform_cost(const Node& node, const Transform& transform) {
  const std::int64_t count = node.output().elements() / (transform.results() * transform.parts());
  const auto stages = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(transform.length - 1)));
  return {.flops = Flops{work::times(count, 5 * transform.length * stages)}};
}

IterationSpace stft_space(const Node& node) {
  IterationSpace space = aligned_space(node, {2, 3});
  space.inputs[0] = node.input(0).rank() == 2 ? follow({0, 1}) : follow({0, 1, -1});
  space.inputs[0].dims[1] = {.axis = 1, .scale = frame_step(node), .window = stft_transform(node).length};
  return space;
}

// a0 - a1 cos(x) + a2 cos(2x), over one period.
OpDef cosine_window(const char* name, double a0, double a1, double a2) {
  const auto compose = [=](const Node& node, Composer& emit) -> Values {
    const std::int64_t size = length_at(node, 0), period = node.integer("periodic", 1) != 0 ? size : size - 1;
    const DataType dtype = data_type_attribute(node, "output_datatype", DataType::kFloat32);
    return {emit.table({dtype, {size}}, [=](std::int64_t i) {
      const double x = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(period);
      return a0 - a1 * std::cos(x) + a2 * std::cos(2 * x);
    })};
  };
  return {.name = name, .attributes = {"output_datatype", "periodic"}, .since = 17, .compose = compose};
}

// Each band is a triangle over the spectrum, from the centre of the band below to that of the band above.
Values mel_weights(const Node& node, Composer& emit) {
  const std::int64_t bands = length_at(node, 0), length = length_at(node, 1);
  const double rate = number_at(node, 2), lowest = number_at(node, 3), highest = number_at(node, 4);
  node.require(bands <= kMostMelBands && rate > 0 && lowest >= 0 && lowest <= highest && highest <= rate,
               "the bands or the frequencies are out of range");
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  std::vector<double> corners;
  for (std::int64_t i = 0; i < bands + 2; ++i) {
    const double pitch = std::lerp(mel(lowest), mel(highest), static_cast<double>(i) / static_cast<double>(bands + 2));
    corners.push_back(std::floor(static_cast<double>(length + 1) * 700 * (std::pow(10, pitch / 2595) - 1) / rate));
  }
  const DataType dtype = data_type_attribute(node, "output_datatype", DataType::kFloat32);
  return {emit.table({dtype, {length / 2 + 1, bands}}, [=](std::int64_t i) {
    const auto [row, band] = std::div(i, bands);
    const double bin = static_cast<double>(row), left = corners[band], centre = corners[band + 1],
                 right = corners[band + 2];
    if (bin == centre) return 1.0;
    if (bin <= left || bin >= right) return 0.0;
    return bin < centre ? (bin - left) / (centre - left) : (right - bin) / (right - centre);
  })};
}

const OpFamily kSignalOps("signal",
                          {
                              {.name = "DFT",
                               .attributes = {"axis", "inverse", "onesided"},
                               .since = 17,
                               .max_inputs = 3,
                               .traits = kKeepsPrecision,
                               .roles = {.statics = {1, 2}},
                               .infer = infer_dft,
                               .cost = [](const Node& node) { return transform_cost(node, dft_transform(node)); },
                               .space =
                                   [](const Node& node) {
                                     return aligned_space(node, {dft_transform(node).axis, node.output().rank() - 1});
                                   }},
                              {.name = "STFT",
                               .attributes = {"onesided"},
                               .since = 17,
                               .min_inputs = 2,
                               .max_inputs = 4,
                               .traits = kKeepsPrecision,
                               .roles = {.statics = {1, 3}},
                               .infer = infer_stft,
                               .cost = [](const Node& node) { return transform_cost(node, stft_transform(node)); },
                               .space = stft_space},
                              cosine_window("HannWindow", 0.5, 0.5, 0),
                              cosine_window("HammingWindow", 25.0 / 46, 21.0 / 46, 0),
                              cosine_window("BlackmanWindow", 0.42, 0.5, 0.08),
                              {.name = "MelWeightMatrix",
                               .attributes = {"output_datatype"},
                               .since = 17,
                               .min_inputs = 5,
                               .max_inputs = 5,
                               .compose = mel_weights},
                          });

}  // namespace
}  // namespace tilecheck
