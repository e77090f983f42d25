#include <tilecheck/error.h>
#include <tilecheck/tensor.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ostream>

#include "core/elements.h"
#include "core/huge_pages.h"
#include "core/random.h"
#include "core/text.h"

namespace tilecheck {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::int64_t kValuesPrinted = 8;

}  // namespace

std::int64_t TensorType::elements() const { return product(shape); }
Bytes TensorType::bytes() const { return bytes_of(dtype, elements()); }
std::string to_string(const TensorType& type) { return to_string(type.dtype) + shape_text(type.shape); }
std::ostream& operator<<(std::ostream& out, const TensorType& type) { return out << to_string(type); }

Tensor Tensor::uninitialised(TensorType type) {
  if (const auto problem = shape_problem(type.shape)) throw InputError({.what = "a tensor " + *problem});
  const std::size_t size = (type.bytes().count() / kAlignment + 1) * kAlignment;
  auto* memory = static_cast<std::byte*>(allocate_maybe_huge(size, kAlignment));
  if (memory == nullptr)
    throw InputError({.what = str_cat("the host has no memory for a tensor of type ", type, " (", type.bytes(), ")"),
                      .fix = "use smaller shapes"});
  return {std::move(type), std::shared_ptr<std::byte>(memory, [](std::byte* p) { std::free(p); })};
}

Tensor::Tensor(TensorType type) : Tensor(uninitialised(std::move(type))) {
  std::memset(storage_.get(), 0, bytes().size());
}

Tensor::Tensor(TensorType type, const std::vector<double>& values) : Tensor(uninitialised(std::move(type))) {
  if (std::ssize(values) != elements())
    throw InputError({.what = str_cat(type_, " has ", elements(), " elements, but ", values.size(), " were given")});
  convert_elements(DataType::kFloat64, values.data(), dtype(), storage_.get(), elements());
}

Tensor Tensor::random(TensorType type, std::uint64_t seed) {
  const Tensor floats = uninitialised({DataType::kFloat32, std::move(type.shape)});
  Random random(seed);
  for (float& value : floats.data<float>())
    value = is_floating(type.dtype) ? random.signed_unit() : static_cast<float>(random.next() >> 63U);
  return floats.cast(type.dtype);
}

void Tensor::require(DataType dtype) const {
  if (dtype != type_.dtype)
    throw InputError({.what = str_cat("a tensor of type ", type_, " was read as ", dtype), .fix = "cast it first"});
}

std::vector<double> Tensor::values() const {
  std::vector<double> result(defined() ? elements() : 0);
  convert_elements(dtype(), storage_.get(), DataType::kFloat64, result.data(), std::ssize(result));
  return result;
}

Tensor Tensor::cast(DataType dtype) const {
  if (dtype == type_.dtype) return *this;
  Tensor result = uninitialised({dtype, shape()});
  convert_elements(type_.dtype, storage_.get(), dtype, result.storage_.get(), elements());
  return result;
}

Tensor Tensor::reshaped(Shape shape) const {
  if (shape_problem(shape) || product(shape) != elements())
    throw InputError({.what = str_cat("cannot reshape ", type_, " to ", shape_text(shape))});
  return {{dtype(), std::move(shape)}, storage_};
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  if (!tensor.defined()) return out << "an undefined tensor";
  const Tensor first({tensor.dtype(), {std::min(tensor.elements(), kValuesPrinted)}}, tensor.storage());
  std::vector<std::string> values;
  for (const double value : first.values()) values.push_back(fmt::format("{:g}", value));
  return out << tensor.type() << " {" << join(values, ", ") << (tensor.elements() > kValuesPrinted ? ", ...}" : "}");
}

}  // namespace tilecheck
