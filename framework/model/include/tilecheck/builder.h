// Builds an ONNX model in code. Each op is checked as it is added, and an error names it and its inputs' shapes.
//
//   Builder b;
//   auto x = b.input("x", {DataType::kFloat16, {128, 768}});
//   b.output(b.relu(b.matmul(x, b.weight("w", {DataType::kFloat16, {768, 3072}}), "ff1")));
//   Model model = b.model();
#pragma once

#include <tilecheck/attributes.h>
#include <tilecheck/model.h>

#include <source_location>

#pragma GCC visibility push(default)
namespace tilecheck {

/// A tensor of the model being built. The default one stands for an omitted optional input.
struct TensorRef {
  std::string name{};
  TensorType type{};
};

class Builder {
 public:
  using Where = std::source_location;

  explicit Builder(std::string name = "main", int opset = 17);
  Builder(Builder&&) noexcept;
  Builder& operator=(Builder&&) noexcept;
  ~Builder();

  TensorRef input(const std::string& name, TensorType type);
  /// With values seeded by its name, and scaled so that deep models stay in range.
  TensorRef weight(const std::string& name, TensorType type);
  /// A weight with the values given.
  TensorRef constant(const std::string& name, const Tensor& values);
  /// Under its own name, or another.
  void output(const TensorRef& tensor, const std::string& name = "");

  /// Any supported ONNX op. Its result has the op's name, which by default is its type made unique.
  TensorRef op(const std::string& type, const std::vector<TensorRef>& inputs, Attributes attributes = {},
               const std::string& name = "", Where where = Where::current());
  /// For an op with several results.
  std::vector<TensorRef> op_with_outputs(int outputs, const std::string& type, const std::vector<TensorRef>& inputs,
                                         Attributes attributes = {}, const std::string& name = "",
                                         Where where = Where::current());

  TensorRef add(const TensorRef& a, const TensorRef& b, const std::string& name = "", Where where = Where::current());
  TensorRef mul(const TensorRef& a, const TensorRef& b, const std::string& name = "", Where where = Where::current());
  TensorRef matmul(const TensorRef& a, const TensorRef& b, const std::string& name = "",
                   Where where = Where::current());
  TensorRef relu(const TensorRef& x, const std::string& name = "", Where where = Where::current());
  TensorRef conv(const TensorRef& x, const TensorRef& weights, Attributes attributes = {}, const std::string& name = "",
                 Where where = Where::current());
  TensorRef reshape(const TensorRef& x, const Shape& shape, const std::string& name = "",
                    Where where = Where::current());
  TensorRef transpose(const TensorRef& x, const Shape& perm, const std::string& name = "",
                      Where where = Where::current());

  /// ONNX, with the lowest IR version that suits the opset.
  Model model() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tilecheck
#pragma GCC visibility pop
