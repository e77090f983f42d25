#include "kernels/reference.h"

#include <algorithm>

#include "kernels/strided.h"

namespace tilecheck::reference {
namespace {

template <class T>
void multiply_add(const Array& left, const Array& right, const Array& result) {
  const std::int64_t rows = left.shape[1], inner = left.shape[2], columns = right.shape[2];
  for (std::int64_t row = 0; row < left.shape[0] * rows; ++row) {
    T* const sums = result.data<T>() + row * columns;
    for (std::int64_t k = 0; k < inner; ++k) {
      const T factor = left.data<T>()[row * inner + k];
      const T* const line = right.data<T>() + (row / rows * inner + k) * columns;
      for (std::int64_t column = 0; column < columns; ++column) sums[column] += factor * line[column];
    }
  }
}

// [N, C, spatial...] as [groups, C / groups, N * spatial].
Array by_group(const Array& image, std::int64_t groups) {
  DimOrder order = row_major_order(image.shape.size());
  std::swap(order[0], order[1]);
  return image.permuted(order).reshaped({groups, image.shape[1] / groups, image.elements() / image.shape[1]});
}

}  // namespace

Array multiply(const Array& left, const Array& right) {
  const DataType type = is_floating(left.dtype) ? DataType::kFloat64 : DataType::kInt64;
  Array result = Array::filled(type, {left.shape[0], left.shape[1], right.shape[2]}, 0);
  const auto run = type == DataType::kFloat64 ? multiply_add<double> : multiply_add<std::uint64_t>;  // Unsigned wraps.
  run(left.as(type).row_major(), right.as(type).row_major(), result);
  return result;
}

void for_each_tap(const Window& window, const Array& near, const Array& far,
                  const std::function<void(const Shape&, const Array&, const Array&)>& visit) {
  for_each_index(window.kernel, [&](const Shape& tap) {
    Array near_part = near, far_part = far;
    for (int i = 0; i < window.rank(); ++i) {
      const std::int64_t stride = window.strides[i], offset = tap[i] * window.dilations[i] - window.pad_before[i];
      const std::int64_t first = offset >= 0 ? 0 : (stride - 1 - offset) / stride;
      const std::int64_t end = std::min(near.shape[2 + i], (far.shape[2 + i] - offset + stride - 1) / stride);
      if (end <= first) return;
      near_part = near_part.sliced(2 + i, first, end - first);
      far_part = far_part.sliced(2 + i, first * stride + offset, end - first, stride);
    }
    visit(tap, near_part, far_part);
  });
}

Array convolve(const Window& window, std::int64_t groups, bool transposed, const Array& input, const Array& weights,
               const Shape& output) {
  Array result = Array::filled(DataType::kFloat64, output, 0);
  const Array data = input.as(DataType::kFloat64);
  for_each_tap(window, transposed ? data : result, transposed ? result : data,
               [&](const Shape& tap, const Array& near, const Array& far) {
                 Array matrix = weights;
                 for (const std::int64_t index : tap) matrix = matrix.at(2, index);
                 matrix = matrix.as(DataType::kFloat64).reshaped({groups, matrix.shape[0] / groups, matrix.shape[1]});
                 const Array sums = multiply(transposed ? matrix.permuted({0, 2, 1}) : matrix,
                                             by_group(transposed ? near : far, groups));
                 DimOrder order = row_major_order(output.size());
                 std::swap(order[0], order[1]);
                 const Array target = (transposed ? far : near).permuted(order);
                 for_each_row({target, sums.reshaped(target.shape)}, [](const Row& row) {
                   for (std::int64_t i = 0; i < row.count; ++i) row.at<double>(0, i) += row.at<double>(1, i);
                 });
               });
  return result;
}

}  // namespace tilecheck::reference
