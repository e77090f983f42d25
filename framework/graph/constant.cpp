#include "graph/constant.h"

#include <algorithm>

namespace tilecheck {

Tensor Constant::get() const {
  const std::scoped_lock lock(mutex_);
  if (!value_.defined()) {
    value_ = source_.make();
    source_.make = nullptr;  // Frees the values that it was made from.
  }
  return value_;
}

void Constant::release_pages() const {
  if (source_.release_pages) source_.release_pages();
}

ConstantPtr derive_constant(TensorType type, const std::vector<ConstantPtr>& from, std::function<Tensor()> make) {
  Constant::Source source{.make = [from, make = std::move(make)] {
    Tensor value = make();
    for (const ConstantPtr& input : from) input->release_pages();
    return value;
  }};
  for (const ConstantPtr& input : from) {
    source.needs_files = source.needs_files || input->needs_files();
    source.depth = std::max(source.depth, input->depth() + 1);
  }
  return std::make_shared<const Constant>(std::move(type), std::move(source));
}

Tensor integer_tensor(const Shape& values) {
  Tensor tensor = Tensor::uninitialised({DataType::kInt64, {std::ssize(values)}});
  std::ranges::copy(values, tensor.data<std::int64_t>().begin());
  return tensor;
}

Tensor integer_scalar(std::int64_t value) { return integer_tensor({value}).reshaped({}); }

Shape integers_of(const Tensor& tensor) {
  const Tensor wide = tensor.cast(DataType::kInt64);
  return {wide.data<std::int64_t>().begin(), wide.data<std::int64_t>().end()};
}

}  // namespace tilecheck
