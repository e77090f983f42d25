// The value of a tensor that does not depend on the model's inputs. Compiling needs shapes, not weights, so a value is
// read or computed only when someone asks for it.
#pragma once

#include <tilecheck/tensor.h>

#include <functional>
#include <mutex>

namespace tilecheck {

class Constant {
 public:
  struct Source {
    std::function<Tensor()> make;
    bool needs_files = false;  // It rests on external data, which may be absent.
    int depth = 0;             // Of the recipes below it.
    std::function<void()> release_pages{};
  };

  explicit Constant(Tensor value) : type_(value.type()), value_(std::move(value)) {}
  Constant(TensorType type, Source source) : type_(std::move(type)), source_(std::move(source)) {}

  const TensorType& type() const { return type_; }
  // A pass must not look at such a value, or the report would depend on whether the weights are there.
  bool needs_files() const { return source_.needs_files; }
  int depth() const { return source_.depth; }
  Tensor get() const;
  // A hint that the caller has its own copy now.
  void release_pages() const;

 private:
  TensorType type_;
  mutable Source source_;
  mutable Tensor value_;
  mutable std::mutex mutex_;
};

using ConstantPtr = std::shared_ptr<const Constant>;

inline ConstantPtr make_constant(Tensor value) { return std::make_shared<const Constant>(std::move(value)); }

// A value computed from others when first asked for.
ConstantPtr derive_constant(TensorType type, const std::vector<ConstantPtr>& from, std::function<Tensor()> make);

Tensor integer_tensor(const Shape& values);  // Of type int64 and rank 1.
Tensor integer_scalar(std::int64_t value);
Shape integers_of(const Tensor& tensor);

}  // namespace tilecheck
