// Convolutions and pools.
#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/arithmetic.h"
#include "kernels/onednn.h"
#include "kernels/ops/quantise.h"
#include "kernels/reference.h"

namespace tilecheck {
namespace {

// Whether oneDNN takes this geometry: every window must touch the data.
bool is_ordinary(const Window& window) {
  for (int i = 0; i < window.rank(); ++i)
    if (window.pad_before[i] >= window.span(i) || window.pad_after[i] >= window.span(i) || window.pad_after[i] < 0)
      return false;
  return window.rank() <= 3;
}

struct ConvolutionState {
  std::optional<onednn::Convolution> convolution;
  onednn::Cache cache;
};

Kernel convolution(bool transposed) {
  return giving([transposed](Call& call) {
    const Node& node = call.node;
    auto& [geometry, cache] = call.state<ConvolutionState>();
    if (!geometry)
      geometry = {transposed ? transposed_window(node) : convolution_window(node), call.shape(),
                  node.integer("group", 1), transposed, node.activation};
    if (call.in(0).dtype != DataType::kFloat32 || !is_ordinary(geometry->window)) {
      const Array sums =
          reference::convolve(geometry->window, geometry->groups, transposed, call.in(0), call.in(1), call.shape());
      return call.has(2) ? plus(sums, call.in(2).along(1, call.shape().size())) : sums;
    }
    const bool first_call = !cache;
    const onednn::Weights weights{[&] { return call.in_once(1); }, node.shape(1), is_fixed(*node.inputs[1])};
    Array result = onednn::convolve(cache, *geometry, call.in(0), weights, call.has(2) ? call.in(2) : Array{});
    if (first_call && call.is_constant(1)) node.inputs[1]->constant->release_pages();
    call.applied_activation = true;
    return result;
  });
}

// Doubles hold these sums exactly.
Array integer_convolution(Call& call, std::size_t weights, std::size_t data_zero, std::size_t weights_zero) {
  return reference::convolve(convolution_window(call.node, weights), call.node.integer("group", 1), false,
                             without_zero_point(call, 0, data_zero, 0),
                             without_zero_point(call, weights, weights_zero, 0), call.shape());
}

Array quantised_convolution(Call& call) {
  const std::size_t rank = call.shape().size();
  Array sums = integer_convolution(call, 3, 2, 5);
  if (call.has(8)) sums = plus(sums, call.in(8).along(1, rank));
  const Array scaled = times(times(sums, call.in(4).along(1, rank)), call.scalar(1) / call.scalar(6));
  return quantised(scaled, call.in(7).reshaped({}), call.node.output().dtype);
}

struct PoolState {
  std::optional<Window> window;
  onednn::Cache cache;
};

// With ceil_mode the last window may reach past the padding too, which no average counts.
std::optional<Array> pool_with_onednn(Call& call, onednn::Pooling pooling) {
  auto& [window, cache] = call.state<PoolState>();
  if (!window) window = pooling_window(call.node);
  const auto is_one = [](std::int64_t value) { return value == 1; };
  if (call.in(0).dtype != DataType::kFloat32 || !is_ordinary(*window) ||
      !std::ranges::all_of(window->dilations, is_one))
    return std::nullopt;
  for (int i = 0; pooling == onednn::Pooling::kAverageWithPadding && i < window->rank(); ++i)
    if ((window->output[i] - 1) * window->strides[i] + window->kernel[i] >
        window->input[i] + window->pad_before[i] + window->pad_after[i])
      return std::nullopt;
  return onednn::pool(cache, pooling, *window, call.in(0));
}

Array window_sums(const Window& window, const Array& input, const Shape& output) {
  Array sums = Array::filled(DataType::kFloat64, output, 0);
  reference::for_each_tap(
      window, sums, input.as(DataType::kFloat64),
      [](const Shape&, const Array& near, const Array& far) { combine<double>(near, near, far, Plus()); });
  return sums;
}

Array average_pool(Call& call) {
  const bool counts_padding = call.node.integer("count_include_pad", 0) != 0;
  if (auto result =
          pool_with_onednn(call, counts_padding ? onednn::Pooling::kAverageWithPadding : onednn::Pooling::kAverage))
    return *result;
  Window window = pooling_window(call.node);
  Array sums = window_sums(window, call.in(0), call.shape());
  Shape counted = call.in(0).shape, field = call.shape();
  counted[0] = counted[1] = field[0] = field[1] = 1;
  for (int i = 0; counts_padding && i < window.rank(); ++i)
    counted[2 + i] += std::exchange(window.pad_before[i], 0) + window.pad_after[i];
  combine<double>(sums, sums, window_sums(window, Array::filled(DataType::kFloat64, counted, 1), field),
                  std::divides());
  return sums;
}

Array lp_pool(Call& call) {
  const auto p = static_cast<double>(call.node.integer("p", 2));
  const Array powers = mapped(call.in(0), [p](double x) { return std::pow(std::abs(x), p); });
  return mapped(window_sums(pooling_window(call.node), powers, call.shape()),
                [p](double x) { return std::pow(x, 1 / p); });
}

void max_pool(Call& call) {
  if (call.node.outputs.size() == 1)
    if (auto result = pool_with_onednn(call, onednn::Pooling::kMax)) return call.outputs.push_back(*result);
  // Each element's index, counted with the spatial dimensions in the order that storage_order names.
  DimOrder order = row_major_order(call.shape().size());
  if (call.node.integer("storage_order", 0) != 0) std::reverse(order.begin() + 2, order.end());
  const Array places = Array::allocate(DataType::kInt64, call.in(0).shape, order);
  for (std::int64_t i = 0; i < places.elements(); ++i) places.data<std::int64_t>()[i] = i;

  const Window window = pooling_window(call.node);
  call.outputs = {Array::filled(DataType::kFloat64, call.shape(), -INFINITY),
                  Array::filled(DataType::kInt64, call.shape(), -1)};
  std::vector<std::pair<Array, Array>> index_views;
  reference::for_each_tap(window, call.outputs[1], places, [&](const Shape&, const Array& near, const Array& far) {
    index_views.emplace_back(near, far);
  });
  auto views = index_views.begin();
  reference::for_each_tap(window, call.outputs[0], call.in(0).as(DataType::kFloat64),
                          [&](const Shape&, const Array& near, const Array& far) {
                            for_each_row({near, far, views->first, views->second}, [](const Row& row) {
                              for (std::int64_t i = 0; i < row.count; ++i) {
                                const double next = row.at<double>(1, i);
                                const bool is_first = row.at<std::int64_t>(2, i) < 0;
                                if (!is_first && !std::isnan(next) && !(next > row.at<double>(0, i))) continue;
                                row.at<double>(0, i) = next;
                                row.at<std::int64_t>(2, i) = row.at<std::int64_t>(3, i);
                              }
                            });
                            ++views;
                          });
}

// Indices from a MaxPool count through its input. Any others count through the size that the geometry implies, and
// output_shape only adds zeros round that, as in the specification's example.
Array max_unpool(Call& call) {
  const Shape field = unpooling_window(call.node).output, indices = call.integers(1);
  Shape shape = call.in(0).shape;
  std::ranges::copy(field, shape.begin() + 2);
  // With output_shape, an exporter means the indices to count in the pool's input.
  if (const Node* pool = call.node.inputs[1]->producer; call.has(2) && pool != nullptr && is_of_type(*pool, "MaxPool"))
    shape = pool->shape(0);
  call.node.require(shape.size() == call.shape().size(), "the indices come from a pool of another rank");
  Array result = Array::filled(DataType::kFloat64, call.shape(), 0), corner = result;
  for (int dim = 0; dim < result.rank(); ++dim) {
    call.node.require(shape[dim] <= result.shape[dim], "output_shape is smaller than the pool's input");
    corner = corner.sliced(dim, 0, shape[dim]);
  }
  const Array spread = Array::filled(DataType::kFloat64, shape, 0),
              values = call.in(0).as(DataType::kFloat64).row_major();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    call.node.require(indices[i] >= 0 && indices[i] < spread.elements(), "an index is out of range");
    spread.data<double>()[indices[i]] = values.data<double>()[i];
  }
  copy_elements(corner, spread);
  return result;
}

const KernelFamily kWindowKernels({
    {"MaxUnpool", giving(max_unpool)},
    {"Conv", convolution(false)},
    {"ConvTranspose", convolution(true)},
    {"ConvInteger", giving([](Call& call) { return integer_convolution(call, 1, 2, 3); })},
    {"QLinearConv", giving(quantised_convolution)},
    {"MaxPool", max_pool},
    {"AveragePool", giving(average_pool)},
    {"LpPool", giving(lp_pool)},
});

}  // namespace
}  // namespace tilecheck
