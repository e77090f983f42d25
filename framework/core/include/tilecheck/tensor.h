// Tensors on the host: dense, row-major, and cheap to copy, since copies share their elements.
#pragma once

#include <tilecheck/units.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tilecheck {

enum class DataType : std::uint8_t {
  kFloat32,
  kFloat16,
  kBFloat16,
  kFloat64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kBool,
  // Integers of less than a byte are stored packed, with the first element in the lowest bits.
  kInt4,
  kUInt4,
  kInt2,
  kUInt2,
  // The small floats, by ONNX's names. Float4 is stored packed too.
  kFloat8E4M3FN,
  kFloat8E4M3FNUZ,
  kFloat8E5M2,
  kFloat8E5M2FNUZ,
  kFloat8E8M0,
  kFloat4E2M1,
};

std::string to_string(DataType type);  ///< "float32"
/// In bytes, rounded up. TensorType::bytes() gives the true size of packed elements.
std::int64_t element_size(DataType type);
constexpr bool is_floating(DataType type) { return type <= DataType::kFloat64 || type >= DataType::kFloat8E4M3FN; }

/// The DataType whose elements are the C++ type T.
template <class T>
constexpr DataType data_type_of() {
  constexpr int kWidth = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  if constexpr (std::is_same_v<T, bool>) {
    return DataType::kBool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DataType::kFloat32 : DataType::kFloat64;
  } else {
    return static_cast<DataType>(static_cast<int>(std::is_signed_v<T> ? DataType::kInt8 : DataType::kUInt8) + kWidth);
  }
}

using Shape = std::vector<std::int64_t>;

struct TensorType {
  DataType dtype = DataType::kFloat32;
  Shape shape{};

  int rank() const { return static_cast<int>(shape.size()); }
  std::int64_t elements() const;
  Bytes bytes() const;
  friend bool operator==(const TensorType&, const TensorType&) = default;
};

std::string to_string(const TensorType& type);  ///< "float32[2,3]"
std::ostream& operator<<(std::ostream& out, const TensorType& type);

class Tensor {
 public:
  /// Holds nothing: `defined()` is false.
  Tensor() = default;
  /// Filled with zeros.
  explicit Tensor(TensorType type);
  /// Converts `values`, in row-major order, to the element type.
  Tensor(TensorType type, const std::vector<double>& values);
  /// Shares `storage`, which must hold the type's bytes, aligned for its elements.
  Tensor(TensorType type, std::shared_ptr<std::byte> storage) : type_(std::move(type)), storage_(std::move(storage)) {}
  static Tensor uninitialised(TensorType type);
  /// The same values for the same seed on every machine: floats in [-1, 1), and 0 or 1 for the other types.
  static Tensor random(TensorType type, std::uint64_t seed);

  bool defined() const { return storage_ != nullptr; }
  const TensorType& type() const { return type_; }
  DataType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  std::int64_t elements() const { return type_.elements(); }
  const std::shared_ptr<std::byte>& storage() const { return storage_; }
  std::span<std::byte> bytes() const { return {storage_.get(), static_cast<std::size_t>(type_.bytes().count())}; }

  /// The elements in place. Throws InputError unless T is the element type.
  template <class T>
  std::span<T> data() const {
    require(data_type_of<std::remove_const_t<T>>());
    return {reinterpret_cast<T*>(storage_.get()), static_cast<std::size_t>(elements())};
  }
  /// A copy of the elements, whatever their type.
  std::vector<double> values() const;
  /// Converted as ONNX's Cast does, without saturation. Shares the elements if the type is the same.
  Tensor cast(DataType dtype) const;
  /// The same elements under another shape.
  Tensor reshaped(Shape shape) const;

 private:
  void require(DataType dtype) const;

  TensorType type_;
  std::shared_ptr<std::byte> storage_;
};

std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

/// Inputs or outputs, by name.
using Tensors = std::map<std::string, Tensor>;

/// NumPy's .npy files. A tensor of a type that NumPy lacks is saved as float32, int8 or uint8.
Tensor load_npy(const std::string& path);
void save_npy(const std::string& path, const Tensor& tensor);

}  // namespace tilecheck
#pragma GCC visibility pop
