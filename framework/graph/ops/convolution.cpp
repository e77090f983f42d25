// Convolutions and pools.
#include "core/elements.h"
#include "core/text.h"
#include "core/work.h"
#include "graph/ops/window.h"

namespace tilecheck {
namespace {

Shape result_shape(const Node& node, std::int64_t channels, const Window& window) {
  Shape shape{node.shape(0)[0], channels};
  shape.insert(shape.end(), window.output.begin(), window.output.end());
  return shape;
}

std::int64_t groups(const Node& node) { return node.integer("group", 1); }

// The sizes as cuDNN names them. Depth, where there is one, joins the height as "DxH".
Parameters window_sizes(const Node& node, const Window& window) {
  Parameters sizes{{"N", str_cat(node.shape(0)[0])},          {"C", str_cat(node.shape(0)[1])},
                   {"K", str_cat(node.output().shape[1])},    {"stride", join(window.strides, "x")},
                   {"dilation", join(window.dilations, "x")}, {"padding", join(window.pad_before, "x")},
                   {"groups", str_cat(groups(node))}};
  if (window.pad_after != window.pad_before) sizes["padding"] += "+" + join(window.pad_after, "x");
  const auto add = [&](const char* height, const char* width, const Shape& dims) {
    sizes[height] = dims.size() == 1 ? "1" : join(std::span(dims).first(dims.size() - 1), "x");
    sizes[width] = str_cat(dims.back());
  };
  add("H", "W", window.input);
  add("P", "Q", window.output);
  add("R", "S", window.kernel);
  return sizes;
}

void follow_window(InputAccess& access, const Window& window) {
  for (int i = 0; i < window.rank(); ++i)
    access.dims[2 + i] = {.axis = 2 + i,
                          .scale = window.strides[i],
                          .shift = -window.pad_before[i],
                          .window = window.span(i),
                          .dilation = window.dilations[i]};
}

// Adds the axis of a group's input channels, and makes every other input one value for each output channel.
IterationSpace grouped_space(const Node& node, int weights, std::int64_t taps) {
  IterationSpace space = aligned_space(node);
  const int reduced = node.output().rank();
  const std::int64_t in_group = node.shape(0)[1] / groups(node), out_group = node.output().shape[1] / groups(node);
  space.axes.push_back({in_group, AxisKind::kReduced});
  for (std::size_t i = 1; i < node.inputs.size(); ++i)
    if (node.has_input(i))
      space.inputs[i] =
          follow(std::vector<int>(node.shape(i).size(), node.shape(i) == Shape{node.output().shape[1]} ? 1 : -1));
  space.inputs[0].dims[1] = groups(node) == 1
                                ? DimAccess{.axis = reduced}
                                : DimAccess{.axis = 1, .divisor = out_group, .block = in_group, .inner_axis = reduced};
  space.product = {.right = weights, .taps = taps, .group_axis = groups(node) == 1 ? -1 : 1, .group_size = out_group};
  return space;
}

void check_bias(const Node& node, std::size_t bias, std::int64_t channels) {
  node.require(!node.has_input(bias) || node.shape(bias) == Shape{channels},
               "the bias must have one element for each output channel");
}

Shape convolved_shape(const Node& node, int weights) {
  const Window window = convolution_window(node, weights);
  const Shape& w = node.shape(weights);
  node.require(groups(node) > 0 && w[0] > 0 && w[1] > 0 && w[0] % groups(node) == 0 &&
                   work::times(w[1], groups(node)) == node.shape(0)[1],
               "the channels of input and weights do not match");
  return result_shape(node, w[0], window);
}

OpDef convolution(OpDef def, int weights) {
  def.attributes = {"auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"};
  def.traits |= kMultiplies;
  def.cost = [weights](const Node& node) {
    return cost_of_macs(
        work::convolution_macs(node.output().elements() / node.output().shape[1], node.input(weights).elements()));
  };
  def.space = [weights](const Node& node) {
    const Window window = convolution_window(node, weights);
    IterationSpace space = grouped_space(node, weights, product(window.kernel));
    follow_window(space.inputs[0], window);
    space.inputs[weights].dims[0].axis = 1;
    space.inputs[weights].dims[1].axis = node.output().rank();
    return space;
  };
  def.sizes = [weights](const Node& node) { return window_sizes(node, convolution_window(node, weights)); };
  return def;
}

Types infer_conv(const Node& node) {
  require_floating(node);
  require_same_dtype(node, {0, 1, 2});
  const Shape shape = convolved_shape(node, 1);
  check_bias(node, 2, shape[1]);
  return {{node.input(0).dtype, shape}};
}

void check_quantisation(const Node& node, std::int64_t channels, const std::vector<int>& scalars,
                        const std::vector<int>& by_channel) {
  for (const int i : scalars)
    node.require_supported(!node.has_input(i) || node.input(i).elements() == 1,
                           "scales and zero points of data must be scalars");
  for (const int i : by_channel)
    if (node.has_input(i) && node.input(i).elements() != 1) check_bias(node, i, channels);
}

Types infer_conv_integer(const Node& node) {
  const Shape shape = convolved_shape(node, 1);
  check_quantisation(node, shape[1], {2}, {3});
  return {{DataType::kInt32, shape}};
}

Types infer_quantised_conv(const Node& node) {
  const Shape shape = convolved_shape(node, 3);
  check_quantisation(node, shape[1], {1, 2, 6, 7}, {4, 5});
  check_bias(node, 8, shape[1]);
  require_integers(node, 7);
  return {{node.input(7).dtype, shape}};
}

Types infer_conv_transpose(const Node& node) {
  require_floating(node);
  require_same_dtype(node, {0, 1, 2});
  const Window window = transposed_window(node);
  const Shape& w = node.shape(1);
  node.require(groups(node) > 0 && w[0] > 0 && w[1] > 0 && w[0] == node.shape(0)[1] && w[0] % groups(node) == 0,
               "the channels of input and weights do not match");
  check_bias(node, 2, w[1] * groups(node));
  return {{node.input(0).dtype, result_shape(node, w[1] * groups(node), window)}};
}

IterationSpace conv_transpose_space(const Node& node) {
  const Window window = transposed_window(node);
  std::int64_t taps = 1;  // That reach one output element.
  for (int i = 0; i < window.rank(); ++i)
    taps *= std::min(window.kernel[i], (window.span(i) - 1) / window.strides[i] + 1);
  IterationSpace space = grouped_space(node, 1, taps);
  for (int i = 0; i < window.rank(); ++i)
    space.inputs[0].dims[2 + i] = {.axis = 2 + i,
                                   .shift = window.pad_before[i] - window.span(i) + window.strides[i],
                                   .divisor = window.strides[i],
                                   .window = (window.span(i) - 1) / window.strides[i] + 1};
  space.inputs[1].dims[0] = space.inputs[0].dims[1];
  if (groups(node) == 1) space.inputs[1].dims[1].axis = 1;
  return space;
}

OpDef pool(const char* name, bool gives_indices) {
  const auto infer = [gives_indices](const Node& node) {
    const Window window = pooling_window(node);
    const Shape shape = result_shape(node, node.shape(0)[1], window);
    if (gives_indices) return Types{{node.input(0).dtype, shape}, {DataType::kInt64, shape}};
    require_floating(node);
    return Types{{node.input(0).dtype, shape}};
  };
  const auto space = [](const Node& node) {
    IterationSpace result = aligned_space(node);
    follow_window(result.inputs[0], pooling_window(node));
    return result;
  };
  return {.name = name,
          .attributes = {"auto_pad", "ceil_mode", "dilations", "kernel_shape", "pads", "strides"},
          .traits = kReduces,
          .infer = infer,
          .cost =
              [](const Node& node) {
                return OpCost{.flops = Flops{
                                  work::pooling_flops(node.output().elements(), product(pooling_window(node).kernel))}};
              },
          .space = space,
          .sizes = [](const Node& node) { return window_sizes(node, pooling_window(node)); }};
}

Types infer_max_unpool(const Node& node) {
  require_integers(node, 1);
  node.require(node.shape(1) == node.shape(0), "needs one index for each element");
  const Window window = unpooling_window(node);
  Shape shape = result_shape(node, node.shape(0)[1], window);
  if (node.has_input(2)) shape = integers_of(node.constant(2));
  node.require(shape.size() == node.shape(0).size(), "output_shape must have the input's rank");
  return {{node.input(0).dtype, shape}};
}

const OpFamily kConvolutionOps(
    "window", {
                  convolution({.name = "Conv",
                               .min_inputs = 2,
                               .max_inputs = 3,
                               .traits = kTakesActivation,
                               .bias_axis = 1,
                               .infer = infer_conv,
                               .weight_channel_axis = 0},
                              1),
                  convolution({.name = "ConvInteger",
                               .min_inputs = 2,
                               .max_inputs = 4,
                               .roles = {.scales = {2, 3}},
                               .infer = infer_conv_integer},
                              1),
                  convolution({.name = "QLinearConv",
                               .min_inputs = 8,
                               .max_inputs = 9,
                               .traits = kKeepsPrecision,
                               .roles = {.scales = {1, 2, 4, 5, 6, 7}, .parameters = {8}},
                               .infer = infer_quantised_conv},
                              3),
                  {.name = "ConvTranspose",
                   .attributes = {"auto_pad", "dilations", "group", "kernel_shape", "output_padding", "output_shape",
                                  "pads", "strides"},
                   .min_inputs = 2,
                   .max_inputs = 3,
                   .traits = kTakesActivation | kMultiplies,
                   .bias_axis = 1,
                   .infer = infer_conv_transpose,
                   .cost =
                       [](const Node& node) {
                         return cost_of_macs(work::convolution_macs(node.input(0).elements() / node.shape(0)[1],
                                                                    node.input(1).elements()));
                       },
                   .space = conv_transpose_space,
                   .sizes = [](const Node& node) { return window_sizes(node, transposed_window(node)); },
                   .weight_channel_axis = 1},
                  pool("MaxPool", true).with_traits(kExact).with({"storage_order"}),
                  pool("AveragePool", false).with({"count_include_pad"}),
                  pool("LpPool", false).with({"p"}),
                  {.name = "MaxUnpool",
                   .attributes = {"kernel_shape", "pads", "strides"},
                   .min_inputs = 2,
                   .max_inputs = 3,
                   .roles = {.statics = {2}, .indices = {1}},
                   .infer = infer_max_unpool,
                   .cost = no_arithmetic,
                   .space = [](const Node& node) { return gathering_space(node, {0, 1}); }},
              });

}  // namespace
}  // namespace tilecheck
