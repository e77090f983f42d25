#include "graph/ops/window.h"

#include <algorithm>

#include "core/elements.h"
#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kMaxWindowSize = 1 << 20;

Shape spatial(const Shape& shape) { return {shape.begin() + 2, shape.end()}; }

Shape sizes_attribute(const Node& node, const char* name, std::size_t count, std::int64_t least) {
  Shape values = node.integers(name);
  if (values.empty()) values.assign(count, least);
  if (values.size() != count || std::ranges::any_of(values, [&](auto v) { return v < least || v > kMaxWindowSize; }))
    node.fail(str_cat(name, " must be ", count, " numbers from ", least, " to ", kMaxWindowSize, ", found ",
                      shape_text(values)));
  return values;
}

std::string auto_pad(const Node& node) {
  return node.text("auto_pad", "").empty() ? "NOTSET"
                                           : node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

Shape input_field(const Node& node) {
  node.require(node.input(0).rank() >= 3, "the input must be [N, C, spatial...]");
  return spatial(node.shape(0));
}

Window read_window(const Node& node, const Shape& field, const Shape& kernel) {
  const std::size_t rank = field.size();
  node.require(
      kernel.size() == rank && std::ranges::all_of(kernel, [](auto k) { return k > 0 && k <= kMaxWindowSize; }),
      "the kernel must have a positive size for each spatial dimension");
  const Shape pads = auto_pad(node) == "NOTSET" ? sizes_attribute(node, "pads", 2 * rank, 0) : Shape(2 * rank);
  const auto middle = pads.begin() + std::ssize(kernel);
  return {field,
          Shape(rank),
          kernel,
          sizes_attribute(node, "strides", rank, 1),
          sizes_attribute(node, "dilations", rank, 1),
          {pads.begin(), middle},
          {middle, pads.end()}};
}

// The odd element goes after the data for SAME_UPPER, and before it otherwise.
void share_padding(Window& window, int i, std::int64_t total, const std::string& mode) {
  window.pad_before[i] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
  window.pad_after[i] = total - window.pad_before[i];
}

Window sliding_window(const Node& node, const Shape& field, const Shape& kernel, bool round_up) {
  Window window = read_window(node, field, kernel);
  const std::string mode = auto_pad(node);
  for (int i = 0; i < window.rank(); ++i) {
    const std::int64_t size = window.input[i], stride = window.strides[i];
    if (mode.starts_with("SAME"))
      share_padding(window, i, std::max<std::int64_t>(0, (size - 1) / stride * stride + window.span(i) - size), mode);
    const std::int64_t room =
        size + window.pad_before[i] + window.pad_after[i] - window.span(i) + (round_up ? stride - 1 : 0);
    node.require(room >= 0 && size > 0, "the kernel is larger than the padded input");
    window.output[i] = room / stride + 1;
    // A last window that would start in the padding is dropped.
    if (round_up && (window.output[i] - 1) * stride >= size + window.pad_before[i]) --window.output[i];
  }
  return window;
}

Shape kernel_of(const Node& node, std::size_t weights) {
  node.require(node.input(0).rank() >= 3 && node.input(weights).rank() == node.input(0).rank(),
               "input and weights must have the same rank, of at least 3");
  Shape kernel = spatial(node.shape(weights));
  node.require(node.integers("kernel_shape", kernel) == kernel, "kernel_shape does not match the weights");
  return kernel;
}

}  // namespace

Window convolution_window(const Node& node, std::size_t weights) {
  const Shape kernel = kernel_of(node, weights);
  return sliding_window(node, input_field(node), kernel, false);
}

Window window_over(const Node& node, const Shape& field, const Shape& kernel) {
  return sliding_window(node, field, kernel, false);
}

Window pooling_window(const Node& node) {
  return sliding_window(node, input_field(node), node.integers("kernel_shape"), node.integer("ceil_mode", 0) != 0);
}

namespace {

Window spreading_window(const Node& node, const Shape& kernel) {
  Window window = read_window(node, input_field(node), kernel);
  const Shape extra = sizes_attribute(node, "output_padding", window.rank(), 0);
  Shape asked = node.integers("output_shape");
  if (std::ssize(asked) == window.rank() + 2) asked = spatial(asked);
  node.require(asked.empty() || (std::ssize(asked) == window.rank() && !shape_problem(asked)),
               "output_shape does not match the input");
  const std::string mode = auto_pad(node);
  for (int i = 0; i < window.rank(); ++i) {
    const std::int64_t full = (window.input[i] - 1) * window.strides[i] + window.span(i);
    if (!asked.empty() || mode.starts_with("SAME")) {
      window.output[i] = asked.empty() ? window.input[i] * window.strides[i] : asked[i];
      share_padding(window, i, std::max<std::int64_t>(0, full + extra[i] - window.output[i]), mode);
    } else {
      window.output[i] = full + extra[i] - window.pad_before[i] - window.pad_after[i];
    }
    node.require(window.output[i] > 0 && window.input[i] > 0, "the output would be empty");
    window.pad_after[i] = full - window.pad_before[i] - window.output[i];
  }
  return window;
}

}  // namespace

Window transposed_window(const Node& node) { return spreading_window(node, kernel_of(node, 1)); }
Window unpooling_window(const Node& node) { return spreading_window(node, node.integers("kernel_shape")); }

}  // namespace tilecheck
