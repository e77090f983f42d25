// Patterns and custom ops of your own, in a shared library:
//
//   TILECHECK_PLUGIN(registry) {
//     registry.add_pattern({.name = "ReplaceReluWithNeg", .match = "Relu(x)",
//                           .rewrite = [](plugin::Rewriter& r) { return r.add_op("Neg", {r["x"]}); }});
//   }
//
// Handles are valid only during the call that receives them.
#pragma once

#include <tilecheck/attributes.h>
#include <tilecheck/error.h>
#include <tilecheck/version.h>

#include <functional>
#include <optional>

#pragma GCC visibility push(default)
namespace tilecheck::plugin {

namespace detail {
struct Handles;
}

class TensorHandle {
 public:
  const std::string& name() const;
  const TensorType& type() const;
  bool is_constant() const;
  /// Its value, if it is a constant of one element.
  std::optional<double> scalar() const;

 private:
  friend detail::Handles;
  explicit TensorHandle(void* handle) : handle_(handle) {}

  void* handle_;
};

class OpHandle {
 public:
  const std::string& name() const;
  const std::string& type() const;
  std::size_t input_count() const;
  /// Throws InputError if the input is absent.
  TensorHandle input(std::size_t i) const;
  const Attributes& attributes() const;

 private:
  friend detail::Handles;
  explicit OpHandle(const void* handle) : handle_(handle) {}
  const void* handle_;
};

/// One match of a pattern, and the means to build what replaces it.
class Rewriter {
 public:
  /// The tensor that a name in the pattern stands for.
  virtual TensorHandle operator[](const std::string& name) const = 0;
  virtual OpHandle root() const = 0;
  virtual TensorHandle add_op(const std::string& type, const std::vector<TensorHandle>& inputs,
                              Attributes attributes = {}) = 0;
  virtual TensorHandle add_constant(const Tensor& value) = 0;

 protected:
  ~Rewriter() = default;
};

struct PatternSpec {
  std::string name{};   ///< The option passes.NAME switches it.
  std::string match{};  ///< In the pattern language, such as "Relu(Conv(x, ...))".
  /// Gives the tensor that replaces the root's result, of the same type, or nothing to leave this match alone.
  std::function<std::optional<TensorHandle>(Rewriter&)> rewrite{};
  bool enabled_by_default = false;
};

struct Work {
  Flops flops{};
  std::int64_t macs = 0;
};

struct CustomOpSpec {
  std::string domain{};
  std::string type{};
  /// The types of its outputs. Throw InputError to refuse the inputs.
  std::function<std::vector<TensorType>(const OpHandle&)> infer{};
  /// Without it, totals of work and cycles are incomplete.
  std::function<Work(const OpHandle&)> cost{};
  /// Its iteration axes are the dimensions of its first output. This lists those that cannot be cut between tiles; by
  /// default, all. An input dimension is cut with the output dimension that it lines up with, counting from the end.
  std::function<std::vector<int>(const OpHandle&)> whole_axes{};
  /// Without it, the model compiles but does not run.
  std::function<std::vector<Tensor>(const OpHandle&, const std::vector<Tensor>& inputs)> kernel{};
};

class Registry {
 public:
  virtual void add_pattern(PatternSpec pattern) = 0;
  virtual void add_op(CustomOpSpec op) = 0;

 protected:
  ~Registry() = default;
};

}  // namespace tilecheck::plugin

/// Defines the library's one entry function. Called with no registry, it only says which release it was built for.
#define TILECHECK_PLUGIN(registry)                                                               \
  static void tilecheck_register(::tilecheck::plugin::Registry&);                                \
  extern "C" __attribute__((visibility("default"))) const char* tilecheck_plugin(void* host) {   \
    if (host != nullptr) tilecheck_register(*static_cast<::tilecheck::plugin::Registry*>(host)); \
    return TILECHECK_VERSION;                                                                    \
  }                                                                                              \
  static void tilecheck_register(::tilecheck::plugin::Registry&(registry))
#pragma GCC visibility pop
