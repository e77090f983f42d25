#include "kernels/array.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/elements.h"

namespace tilecheck {
namespace {

Shape packed_strides(const Shape& shape, const DimOrder& order) {
  Shape strides(shape.size());
  std::int64_t stride = 1;
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    strides[*dim] = stride;
    stride *= std::max<std::int64_t>(shape[*dim], 1);
  }
  return strides;
}

}  // namespace

DimOrder row_major_order(std::size_t rank) {
  DimOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

DimOrder channels_last_order(std::size_t rank) {
  DimOrder order = row_major_order(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

IntegerRange range_of(DataType type) {
  if (type == DataType::kBool) return {0, 1};
  const std::uint64_t all_bits = UINT64_MAX >> static_cast<unsigned>(64 - element_bits(type));
  if (!is_signed_integer(type)) return {0, all_bits};
  return {-static_cast<std::int64_t>(all_bits / 2) - 1, all_bits / 2};
}

Array Array::from(const Tensor& tensor) {
  const Tensor stored = tensor.cast(native_type(tensor.dtype()));
  return {stored.dtype(), stored.shape(), packed_strides(stored.shape(), row_major_order(stored.shape().size())),
          stored.storage(), stored.storage().get()};
}

Array Array::allocate(DataType dtype, const Shape& shape, const DimOrder& order) {
  Array array{native_type(dtype), shape, packed_strides(shape, order)};
  array.owner = ArrayPool::take(Bytes{array.elements() * element_size(array.dtype)});
  array.start = array.owner.get();
  return array;
}

Array Array::filled(DataType dtype, const Shape& shape, double value) {
  Array array = allocate(dtype, shape);
  copy_elements(array, from(Tensor({array.dtype, {}}, std::vector{value})));
  return array;
}

Tensor Array::to_tensor(DataType type) const {
  const Tensor tensor = Tensor::uninitialised({dtype, shape});
  copy_elements(from(tensor), *this);
  return tensor.cast(type);
}

std::int64_t Array::elements() const { return product(shape); }

// A dimension of size 1, or a broadcast one, says nothing of the layout: it stays behind the dimension before it.
DimOrder Array::order() const {
  Shape keys = strides;
  for (int i = 0; i < rank(); ++i)
    if (shape[i] == 1 || strides[i] == 0) keys[i] = i == 0 ? INT64_MAX : keys[i - 1];
  DimOrder dims = row_major_order(shape.size());
  std::ranges::sort(dims,
                    [&](int a, int b) { return std::pair(std::abs(keys[b]), a) < std::pair(std::abs(keys[a]), b); });
  return dims;
}

bool Array::is_packed(const DimOrder& in_order) const {
  std::int64_t stride = 1;
  for (auto dim = in_order.rbegin(); dim != in_order.rend(); ++dim) {
    if (shape[*dim] != 1 && strides[*dim] != stride) return elements() == 0;
    stride *= shape[*dim];
  }
  return true;
}

Array Array::permuted(const DimOrder& dims) const {
  Array view = *this;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    view.shape[i] = shape[dims[i]];
    view.strides[i] = strides[dims[i]];
  }
  return view;
}

Array Array::sliced(int dim, std::int64_t first, std::int64_t count, std::int64_t step) const {
  Array view = *this;
  view.shape[dim] = count;
  view.strides[dim] *= step;
  if (view.elements() > 0) view.start += first * strides[dim] * element_size(dtype);
  return view;
}

Array Array::at(int dim, std::int64_t index) const {
  Array view = sliced(dim, index, 1);
  view.shape.erase(view.shape.begin() + dim);
  view.strides.erase(view.strides.begin() + dim);
  return view;
}

Array Array::broadcast_to(const Shape& target) const {
  Array view{dtype, target, Shape(target.size()), owner, start};
  for (std::size_t i = 1; i <= std::min(shape.size(), target.size()); ++i)
    if (shape[shape.size() - i] != 1) view.strides[target.size() - i] = strides[shape.size() - i];
  return view;
}

Array Array::along(int dim, std::size_t target_rank) const {
  if (elements() == 1) return reshaped({});
  Shape target(target_rank, 1);
  target[dim] = elements();
  return reshaped(target);
}

// Walks both shapes from the inside out. A run of dimensions that is contiguous in memory can be cut up in any way.
std::optional<Array> Array::viewed_as(const Shape& target) const {
  Array view{dtype, target, Shape(target.size()), owner, start};
  if (elements() == 0) return view;
  int from = rank();
  std::int64_t left = 1, stride = 1;  // Of the run being cut up.
  for (int to = view.rank() - 1; to >= 0; --to) {
    while (left % target[to] != 0) {
      if (shape[--from] == 1) continue;
      if (left == 1) stride = strides[from];
      if (strides[from] != stride * left) return std::nullopt;
      left *= shape[from];
    }
    view.strides[to] = stride;
    stride *= target[to];
    left /= target[to];
  }
  return view;
}

Array Array::packed(const DimOrder& in_order) const {
  if (is_packed(in_order)) return {dtype, shape, packed_strides(shape, in_order), owner, start};
  Array copy = allocate(dtype, shape, in_order);
  copy_elements(copy, *this);
  return copy;
}

Array Array::reshaped(const Shape& target) const {
  if (auto view = viewed_as(target)) return *view;
  // A channel shuffle of a channels-last image should give another.
  const int innermost = order().back();
  if (target.size() == 4 && rank() == 5 && innermost <= 2 && target[1] == shape[1] * shape[2]) {
    Array copy = allocate(dtype, target, channels_last_order(4));
    if (const auto unfolded = copy.viewed_as(shape)) {
      copy_elements(*unfolded, *this);
      return copy;
    }
  }
  return *row_major().viewed_as(target);
}

Array Array::as(DataType type) const {
  if (native_type(type) == dtype) return *this;
  const DimOrder dims = order();
  Array result = allocate(type, shape, dims);
  convert_elements(dtype, packed(dims).start, result.dtype, result.start, elements());
  return result;
}

Array Array::saturated(DataType type) const {
  const IntegerRange range = range_of(type);
  const Array nearest = allocate(DataType::kFloat64, shape);
  copy_elements(nearest, as(DataType::kFloat64));
  for (double& value : std::span(nearest.data<double>(), elements()))
    value = std::clamp(std::nearbyint(value), static_cast<double>(range.least), static_cast<double>(range.greatest));
  return nearest.as(type);
}

}  // namespace tilecheck
