// The interpreter's tensors: views with strides. A transpose or a slice is free, and an activation stays channels-last
// from one convolution to the next without any kernel in between knowing. Elements are held in their native_type().
#pragma once

#include <tilecheck/tensor.h>

#include <optional>

#include "core/elements.h"

namespace tilecheck {

using DimOrder = std::vector<int>;  // Outermost in memory first.

DimOrder row_major_order(std::size_t rank);
DimOrder channels_last_order(std::size_t rank);

// The least and the greatest value of an integer type, or of bool.
struct IntegerRange {
  std::int64_t least;
  std::uint64_t greatest;
};
IntegerRange range_of(DataType type);

struct Array {
  DataType dtype = DataType::kFloat32;
  Shape shape{};
  Shape strides{};  // In elements; 0 broadcasts.
  std::shared_ptr<std::byte> owner{};
  std::byte* start = nullptr;

  static Array from(const Tensor& tensor);  // Shares its elements if it can.
  static Array allocate(DataType dtype, const Shape& shape, const DimOrder& order);
  static Array allocate(DataType dtype, const Shape& shape) {
    return allocate(dtype, shape, row_major_order(shape.size()));
  }
  static Array filled(DataType dtype, const Shape& shape, double value);
  Tensor to_tensor(DataType type) const;  // Always a copy.

  bool defined() const { return owner != nullptr; }
  int rank() const { return static_cast<int>(shape.size()); }
  std::int64_t elements() const;
  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(start);
  }
  DimOrder order() const;
  bool is_packed(const DimOrder& in_order) const;

  // Views.
  Array permuted(const DimOrder& dims) const;
  Array sliced(int dim, std::int64_t first, std::int64_t count, std::int64_t step = 1) const;
  Array at(int dim, std::int64_t index) const;  // Drops the dimension.
  Array broadcast_to(const Shape& target) const;
  Array along(int dim, std::size_t target_rank) const;  // A vector as [1, ..., n, ..., 1].
  std::optional<Array> viewed_as(const Shape& target) const;

  // These copy only if they must.
  Array packed(const DimOrder& in_order) const;
  Array row_major() const { return packed(row_major_order(shape.size())); }
  Array reshaped(const Shape& target) const;
  Array as(DataType type) const;  // Integers wrap.
  // Of floats, in an integer type: each becomes the nearest value that the type has.
  Array saturated(DataType type) const;
};

void copy_elements(const Array& target, const Array& source);  // Of one type; the source is broadcast.

// While one of these lives, arrays on its thread reuse memory that earlier ones freed. Fresh pages cost more than most
// element-wise ops do.
class ArrayPool {
 public:
  struct Blocks;
  explicit ArrayPool(std::shared_ptr<Blocks>& blocks);  // Makes them if there are none yet.
  ArrayPool(const ArrayPool&) = delete;
  ArrayPool& operator=(const ArrayPool&) = delete;
  ~ArrayPool();
  static std::shared_ptr<std::byte> take(Bytes size);

 private:
  std::shared_ptr<Blocks> outer_;
};

}  // namespace tilecheck
