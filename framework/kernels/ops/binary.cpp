// Element-wise ops of two or more operands.
#include <cmath>

#include "graph/ops/elementwise.h"
#include "kernels/arithmetic.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

struct Minus {
  template <class T>
  T operator()(T a, T b) const {
    return Plus()(a, negated(b));
  }
};

template <class F>
Array combined(const Array& a, const Array& b, F f) {
  const DataType type = arithmetic_type(a.dtype);
  Array result = Array::allocate(type, a.shape, a.order());
  with_arithmetic_type(type, [&]<class T>(T) { combine<T>(result, a.as(type), b.as(type), f); });
  return result;
}

Array operand(Call& call, std::size_t i, DataType type) {
  return (call.node.opset < 7 ? call.in(i).reshaped(operand_shape(call.node, i)) : call.in(i)).as(type);
}

// Folds the inputs with f, which takes and gives their arithmetic type, or gives a bool.
template <class F>
Array fold(Call& call, F f, DataType type) {
  if (call.node.inputs.size() == 1) return call.in(0);
  const bool gives_bool = std::is_same_v<decltype(f(0.0, 0.0)), bool>;
  Array result = call.node.inputs.size() > 2 ? Array::allocate(type, call.shape())
                                             : call.result_like_inputs(gives_bool ? DataType::kBool : type);
  with_arithmetic_type(type, [&]<class T>(T) {
    for (std::size_t i = 1; i < call.node.inputs.size(); ++i)
      combine<T>(result, i == 1 ? operand(call, 0, type) : result, operand(call, i, type), f);
  });
  return result;
}

template <class F>
Kernel binary(F f) {
  return giving([f](Call& call) { return fold(call, f, arithmetic_type(call.node.input(0).dtype)); });
}

template <class F>
Kernel bitwise(F f) {
  return giving([f](Call& call) {
    Array result = Array::allocate(DataType::kUInt64, call.shape());
    combine<std::uint64_t>(result, operand(call, 0, DataType::kUInt64), operand(call, 1, DataType::kUInt64),
                           [&](std::uint64_t a, std::uint64_t b) { return f(call.node, a, b); });
    return result;
  });
}

// A residual connection and its Relu, in one pass over memory.
Array add(Call& call) {
  const DataType type = arithmetic_type(call.node.input(0).dtype);
  if (type != DataType::kFloat32 || call.node.activation.kind != Activation::Kind::kRelu)
    return fold(call, Plus(), type);
  Array result = call.result_like_inputs(type);
  combine<float>(result, operand(call, 0, type), operand(call, 1, type), PlusThenRelu());
  call.applied_activation = true;
  return result;
}

Array divide(Call& call) {
  const auto quotient = [&node = call.node]<class T>(T a, T b) -> T {
    if constexpr (std::is_integral_v<T>) {
      if (b == 0) node.fail("an integer is divided by zero");
      if (std::is_signed_v<T> && b == T(-1)) return negated(a);
    }
    return a / b;
  };
  return fold(call, quotient, arithmetic_type(call.node.input(0).dtype));
}

Array modulo(Call& call) {
  const bool sign_of_dividend = call.node.integer("fmod", 0) != 0;
  const auto remainder = [&]<class T>(T a, T b) -> T {
    T rest{};
    if constexpr (std::is_integral_v<T>) {
      if (b == 0) call.node.fail("an integer is divided by zero");
      rest = std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
    } else {
      rest = std::fmod(a, b);
    }
    return !sign_of_dividend && rest != 0 && (rest > 0) != (b > 0) ? rest + b : rest;
  };
  return fold(call, remainder, arithmetic_type(call.node.input(0).dtype));
}

Array power(Call& call) {
  const DataType base = arithmetic_type(call.node.input(0).dtype);
  if (const double exponent = call.in(1).elements() == 1 ? call.scalar(1) : 0; exponent == 2 || exponent == 3)
    return fold(
        call, [exponent]<class T>(T a, T) { return exponent == 2 ? Times()(a, a) : Times()(Times()(a, a), a); }, base);
  return fold(call, []<class T>(T a, T b) { return static_cast<T>(std::pow(a, b)); }, DataType::kFloat64);
}

Array where(Call& call) {
  Array result = call.result_like_inputs(call.node.output().dtype);
  with_element_size(result.dtype, [&]<class T>(T) {
    for_each_row({result, call.in(0), call.in(1), call.in(2)}, [](const Row& row) {
      for (std::int64_t i = 0; i < row.count; ++i)
        row.at<T>(0, i) = row.at<T>(row.at<std::uint8_t>(1, i) != 0 ? 2 : 3, i);
    });
  });
  return result;
}

const KernelFamily kBinaryKernels({
    {"Add", giving(add)},
    {"Sub", binary(Minus())},
    {"Mul", binary(Times())},
    {"Div", giving(divide)},
    {"Mod", giving(modulo)},
    {"Pow", giving(power)},
    {"Where", giving(where)},
    {"Sum", binary(Plus())},
    {"Max", binary(Larger())},
    {"Min", binary(Smaller())},
    {"Mean", giving([](Call& call) {
       return times(fold(call, Plus(), call.in(0).dtype), 1.0 / static_cast<double>(call.node.inputs.size()));
     })},
    {"PRelu", binary([]<class T>(T x, T slope) { return x > 0 ? x : Times()(x, slope); })},
    {"Equal", binary(std::equal_to())},
    {"Less", binary(std::less())},
    {"LessOrEqual", binary(std::less_equal())},
    {"Greater", binary(std::greater())},
    {"GreaterOrEqual", binary(std::greater_equal())},
    {"And", binary(Times())},
    {"Or", binary(Larger())},
    {"Xor", binary(Minus())},
    {"BitwiseAnd", bitwise([](const Node&, auto a, auto b) { return a & b; })},
    {"BitwiseOr", bitwise([](const Node&, auto a, auto b) { return a | b; })},
    {"BitwiseXor", bitwise([](const Node&, auto a, auto b) { return a ^ b; })},
    {"BitShift", bitwise([](const Node& node, auto a, auto b) {
       return b >= 64 ? 0 : node.text("direction", "LEFT") == "LEFT" ? a << b : a >> b;
     })},
});

}  // namespace

void add_to(const Array& total, const Array& addend) { combine<float>(total, total, addend, Plus()); }
Array plus(const Array& a, const Array& b) { return combined(a, b, Plus()); }
Array minus(const Array& a, const Array& b) { return combined(a, b, Minus()); }
Array times(const Array& a, const Array& b) { return combined(a, b, Times()); }
Array times(const Array& a, double factor) { return times(a, Array::filled(DataType::kFloat64, {}, factor)); }

}  // namespace tilecheck
