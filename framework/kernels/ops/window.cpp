// Convolutions and pools.
#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/arithmetic.h"
#include "kernels/fast/channelwise.h"
#include "kernels/fast/convolution.h"
#include "kernels/ops/quantise.h"
#include "kernels/reference.h"

namespace tilecheck {
namespace {

fast::Convolution& convolution_of(Call& call, const std::function<Window()>& window) {
  auto& convolution = call.state<std::optional<fast::Convolution>>();
  if (!convolution) convolution.emplace(window(), call.shape(), call.node.integer("group", 1));
  return *convolution;
}

Array convolved_plainly(Call& call, const Window& window, bool transposed, const Array& input, const Array& weights,
                        const Array& bias) {
  const Array sums =
      reference::convolve(window, call.node.integer("group", 1), transposed, input, weights, call.shape());
  return bias.defined() ? plus(sums, bias.along(1, call.shape().size())) : sums;
}

fast::Weights float_weights(Call& call) {
  return {[&] { return call.in_once(1); }, [&] { call.release(1); }, is_fixed(*call.node.inputs[1])};
}

Array convolve(Call& call) {
  fast::Convolution& convolution = convolution_of(call, [&] { return convolution_window(call.node); });
  const Array bias = call.has(2) ? call.in(2) : Array{};
  if (call.in(0).dtype != DataType::kFloat32 || !convolution.takes(call.in(0)))
    return convolved_plainly(call, convolution.window(), false, call.in(0), call.in(1), bias);
  call.applied_activation = true;
  return convolution.run(call.in(0), float_weights(call), bias, call.node.activation);
}

Array convolve_transposed(Call& call) {
  fast::Convolution& convolution = convolution_of(call, [&] { return transposed_window(call.node); });
  const Array bias = call.has(2) ? call.in(2) : Array{};
  if (call.in(0).dtype != DataType::kFloat32 || call.in(0).elements() == 0)
    return convolved_plainly(call, convolution.window(), true, call.in(0), call.in(1), bias);
  return convolution.run_transposed(call.in(0), float_weights(call), bias);
}

// In int32, which wraps, or else in doubles, which hold these sums exactly.
Array integer_convolution(Call& call, const QuantisedInput& data, const QuantisedInput& kernel, const Array& bias) {
  fast::Convolution& convolution = convolution_of(call, [&] { return convolution_window(call.node, kernel.values); });
  const DataType type = difference_type(call.node, {data, kernel});
  const Array input = without_zero_point(call, data, 0, type);
  const auto load = [&] { return without_zero_point(call, kernel, 0, type); };
  if (!convolution.takes(input)) return convolved_plainly(call, convolution.window(), false, input, load(), bias);
  const fast::Weights weights{load, [&] { call.release(kernel.values); }, is_stored(call.node, kernel)};
  return convolution.run(input, weights, bias.defined() ? bias.as(DataType::kInt32) : bias);
}

Array quantised_convolution(Call& call) {
  return requantised(call, integer_convolution(call, {0, 2}, {3, 5}, call.has(8) ? call.in(8) : Array{}),
                     call.in(4).along(1, call.shape().size()));
}

const Window& pool_window(Call& call) {
  auto& window = call.state<std::optional<Window>>();
  if (!window) window = pooling_window(call.node);
  return *window;
}

// With ceil_mode the last window may reach past the padding too, which no average counts.
bool reaches_past_padding(const Window& window) {
  for (int i = 0; i < window.rank(); ++i)
    if ((window.output[i] - 1) * window.strides[i] + window.span(i) >
        window.input[i] + window.pad_before[i] + window.pad_after[i])
      return true;
  return false;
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
  if (call.in(0).dtype == DataType::kFloat32 && call.in(0).elements() > 0 &&
      !(counts_padding && reaches_past_padding(pool_window(call))))
    return fast::average_pool(pool_window(call), call.in(0), counts_padding);
  Window window = pool_window(call);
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
  const bool float_holds_it = call.in(0).dtype == DataType::kFloat32 || element_size(call.in(0).dtype) == 1;
  if (call.node.outputs.size() == 1 && float_holds_it && call.in(0).elements() > 0)
    return call.outputs.push_back(fast::max_pool(pool_window(call), call.in(0).as(DataType::kFloat32)));
  // Each element's index, counted with the spatial dimensions in the order that storage_order names.
  DimOrder order = row_major_order(call.shape().size());
  if (call.node.integer("storage_order", 0) != 0) std::reverse(order.begin() + 2, order.end());
  const Array places = Array::allocate(DataType::kInt64, call.in(0).shape, order);
  for (std::int64_t i = 0; i < places.elements(); ++i) places.data<std::int64_t>()[i] = i;

  const Window& window = pool_window(call);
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
    {"Conv", giving(convolve)},
    {"ConvTranspose", giving(convolve_transposed)},
    {"ConvInteger", giving([](Call& call) { return integer_convolution(call, {0, 2}, {1, 3}, {}); })},
    {"QLinearConv", giving(quantised_convolution)},
    {"MaxPool", max_pool},
    {"AveragePool", giving(average_pool)},
    {"LpPool", giving(lp_pool)},
});

}  // namespace
}  // namespace tilecheck
