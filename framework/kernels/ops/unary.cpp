// Element-wise ops of one operand.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/small_floats.h"
#include "kernels/arithmetic.h"
#include "kernels/kernel.h"
#include "kernels/routines.h"

namespace tilecheck {
namespace {

using Kind = Activation::Kind;
using Formula = std::function<double(double)>;

// Both arrays hold T.
template <class T, class F>
void transform(const Array& out, const Array& in, F f) {
  for_each_row({out, in}, [f](const Row& row) {
    for (std::int64_t i = 0; i < row.count; ++i) row.at<T>(0, i) = static_cast<T>(f(row.at<T>(1, i)));
  });
}

// Uses the vectorised function on float32, and the exact one on float64. `out` is packed.
void transform(const Array& out, const Array& in, FloatFunction Routines::* fast, double (*exact)(double)) {
  if (out.dtype == DataType::kFloat64) return transform<double>(out, in, exact);
  (routines().*fast)(in.packed(out.order()).data<float>(), out.data<float>(), out.elements());
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double gelu(double x) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; }
double gelu_tanh(double x) {
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
}

template <class T>
T clamped(T x, T least, T greatest) {
  return x < least ? std::min(least, greatest) : x > greatest ? greatest : x;
}

void apply(const Array& out, const Array& in, const Activation& activation) {
  switch (activation.kind) {
    case Kind::kSigmoid: return transform(out, in, &Routines::sigmoid, sigmoid);
    case Kind::kTanh: return transform(out, in, &Routines::tanh, std::tanh);
    case Kind::kGelu: return transform(out, in, &Routines::gelu, gelu);
    case Kind::kGeluTanh: return transform(out, in, &Routines::gelu_tanh, gelu_tanh);
    default:
      with_float_type(out.dtype, [&]<class T>(T) {
        const T alpha = activation.alpha, beta = activation.beta;
        if (activation.kind == Kind::kRelu) return combine<T>(out, in, in, [](T x, T) { return x < 0 ? 0 : x; });
        if (activation.kind == Kind::kLeakyRelu)
          return combine<T>(out, in, in, [=](T x, T) { return x < 0 ? alpha * x : x; });
        combine<T>(out, in, in, [=](T x, T) { return clamped(x, alpha, beta); });
      });
  }
}

// `make` gives a generic function of one element, in its arithmetic type.
template <class Make>
Kernel arithmetic(Make make) {
  return giving([make](Call& call) {
    const DataType type = arithmetic_type(call.node.input(0).dtype);
    Array result = call.result_like_inputs(type);
    with_arithmetic_type(type, [&]<class T>(T) { transform<T>(result, call.in(0).as(type), make(call, T{})); });
    return result;
  });
}

template <class F>
Kernel plain(F f) {
  return arithmetic([f](Call&, auto) { return f; });
}

template <class Make>
Kernel floating(Make make) {
  return giving([make](Call& call) {
    Array result = call.result_like_inputs(call.node.input(0).dtype);
    with_float_type(result.dtype, [&]<class T>(T) {
      combine<T>(result, call.in(0), call.in(0), [f = make(call.node)](T x, T) { return static_cast<T>(f(x)); });
    });
    return result;
  });
}

Kernel vectorised(FloatFunction Routines::* fast, double (*exact)(double)) {
  return giving([=](Call& call) {
    Array result = call.result_like_inputs(call.node.input(0).dtype);
    transform(result, call.in(0), fast, exact);
    return result;
  });
}

Kernel formula(Formula (*make)(const Node&)) {
  return giving([make](Call& call) { return mapped(call.in(0), make(call.node)); });
}

Kernel formula(double (*function)(double)) {
  return giving([function](Call& call) { return mapped(call.in(0), function); });
}

Array run_activation(Call& call) {
  if (!is_floating(call.in(0).dtype))
    return mapped(call.in(0), [](double x) { return std::max(x, 0.0); });  // Only Relu takes integers.
  Array result = call.result_like_inputs(call.node.input(0).dtype);
  apply(result, call.in(0), call.node.def->as_activation(call.node));
  return result;
}

template <class T>
auto clip(Call& call, T /*type*/) {
  using Limits = std::numeric_limits<T>;
  const auto bound = [&](std::size_t i, const char* attribute, T fallback) {
    if (call.has(i)) return call.in(i).as(data_type_of<T>()).template data<T>()[0];
    return call.node.has(attribute) && Limits::has_infinity ? static_cast<T>(call.node.real(attribute, 0)) : fallback;
  };
  const T least = bound(1, "min", Limits::has_infinity ? negated(Limits::infinity()) : Limits::lowest());
  const T greatest = bound(2, "max", Limits::has_infinity ? Limits::infinity() : Limits::max());
  return [=](T x) { return clamped(x, least, greatest); };
}

Formula elu(const Node& node) {
  return [alpha = node.real("alpha", 1)](double x) { return x < 0 ? alpha * std::expm1(x) : x; };
}

Formula selu(const Node& node) {
  return [alpha = node.real("alpha", 1.67326319F), gamma = node.real("gamma", 1.05070102F)](double x) {
    return gamma * (x > 0 ? x : alpha * std::expm1(x));
  };
}

Formula celu(const Node& node) {
  return [alpha = node.real("alpha", 1)](double x) {
    return std::max(x, 0.0) + std::min(0.0, alpha * std::expm1(x / alpha));
  };
}

Formula thresholded_relu(const Node& node) {
  return [alpha = node.real("alpha", 1)](double x) { return x > alpha ? x : 0; };
}

Formula shrink(const Node& node) {
  return [bias = node.real("bias", 0), limit = node.real("lambd", 0.5F)](double x) {
    return x < -limit ? x + bias : x > limit ? x - bias : 0;
  };
}

Formula is_infinite(const Node& node) {
  return [above = node.integer("detect_positive", 1) != 0, below = node.integer("detect_negative", 1) != 0](double x) {
    return std::isinf(x) && (x > 0 ? above : below) ? 1 : 0;
  };
}

// Exported attention asks this of every score.
Array is_nan(Call& call) {
  const DimOrder order = call.in(0).order();
  const Array input = call.in(0).as(DataType::kFloat32).packed(order);
  Array result = Array::allocate(DataType::kBool, call.shape(), order);
  std::transform(input.data<float>(), input.data<float>() + input.elements(), result.data<std::uint8_t>(),
                 [](float x) { return std::isnan(x); });
  return result;
}

double power_of_two_near(double x, const std::string& mode) {
  if (!(x > 0) || std::isinf(x)) return x;
  const double below = std::ldexp(1, std::ilogb(x));
  const bool goes_up = mode == "up" ? x > below : mode == "nearest" && x >= 1.5 * below;
  return goes_up ? 2 * below : below;
}

Array cast_to_small_float(Call& call) {
  const DataType type = call.node.output().dtype;
  const bool is_exponent = type == DataType::kFloat8E8M0, saturates = call.node.integer("saturate", 1) != 0;
  const double greatest = largest_small_float(type), least = is_exponent ? decode_small_float(type, 0) : -greatest;
  const std::string mode = call.node.text("round_mode", "up");
  const Array limited = mapped(call.in(0), [&](double x) {
    if (is_exponent) x = power_of_two_near(std::abs(x), mode);
    return saturates ? std::clamp(x, least, greatest) : x;
  });
  return Array::from(limited.to_tensor(type));
}

Array bit_cast(Call& call) {
  const TensorType& type = call.node.output();
  // Every byte of a bool must be 0 or 1.
  const DataType read_as = type.dtype == DataType::kBool ? DataType::kUInt8 : type.dtype;
  return Array::from({{read_as, type.shape}, call.in(0).to_tensor(call.node.input(0).dtype).storage()});
}

// Narrowing to a 16-bit float rounds in place, so it needs memory of its own.
Array cast(Call& call) {
  if (is_small_float(call.node.output().dtype)) return cast_to_small_float(call);
  if (is_packed_integer(call.node.output().dtype)) return Array::from(call.in(0).to_tensor(call.node.output().dtype));
  if (call.node.input(0).dtype == call.node.output().dtype || call.in(0).dtype != native_type(call.node.output().dtype))
    return call.in(0);
  Array copy = Array::allocate(call.in(0).dtype, call.shape(), call.in(0).order());
  copy_elements(copy, call.in(0));
  return copy;
}

const KernelFamily kUnaryKernels({
    {"Relu", giving(run_activation)},
    {"LeakyRelu", giving(run_activation)},
    {"Sigmoid", giving(run_activation)},
    {"Tanh", giving(run_activation)},
    {"Gelu", giving(run_activation)},
    {"Clip", arithmetic([](Call& call, auto type) { return clip(call, type); })},
    {"Cast", giving(cast)},
    {"CastLike", giving(cast)},
    {"BitCast", giving(bit_cast)},
    {"Abs", plain([](auto x) { return x > 0    ? x
                                      : x == 0 ? 0
                                               : negated(x); })},
    {"Neg", plain([](auto x) { return negated(x); })},
    {"Sign", plain([]<class T>(T x) { return x > 0                     ? T(1)
                                             : x == 0 || std::isnan(x) ? x
                                                                       : T(-1); })},
    {"Not", plain([](auto x) { return x == 0; })},
    {"BitwiseNot", plain([]<class T>(T x) { return Plus()(negated(x), T(-1)); })},
    {"Exp", vectorised(&Routines::exp, std::exp)},
    {"Erf", vectorised(&Routines::erf, std::erf)},
    {"Sqrt", floating([](const Node&) { return [](auto x) { return std::sqrt(x); }; })},
    {"Reciprocal", floating([](const Node&) { return [](auto x) { return 1 / x; }; })},
    {"HardSigmoid", floating([](const Node& node) {
       return [alpha = node.real("alpha", 0.2F), beta = node.real("beta", 0.5F)]<class T>(T x) {
         return clamped<T>(alpha * x + beta, 0, 1);
       };
     })},
    {"HardSwish",
     floating([](const Node&) { return []<class T>(T x) { return x * clamped<T>(x * (T(1) / 6) + T(0.5), 0, 1); }; })},
    {"Ceil", formula(std::ceil)},
    {"Floor", formula(std::floor)},
    {"Round", formula(std::nearbyint)},
    {"Log", formula(std::log)},
    {"Sin", formula(std::sin)},
    {"Cos", formula(std::cos)},
    {"Tan", formula(std::tan)},
    {"Asin", formula(std::asin)},
    {"Acos", formula(std::acos)},
    {"Atan", formula(std::atan)},
    {"Sinh", formula(std::sinh)},
    {"Cosh", formula(std::cosh)},
    {"Asinh", formula(std::asinh)},
    {"Acosh", formula(std::acosh)},
    {"Atanh", formula(std::atanh)},
    {"Elu", formula(elu)},
    {"Selu", formula(selu)},
    {"Celu", formula(celu)},
    {"ThresholdedRelu", formula(thresholded_relu)},
    {"Shrink", formula(shrink)},
    {"Softplus", formula(softplus)},
    {"Softsign", formula(+[](double x) { return x / (1 + std::abs(x)); })},
    {"Mish", formula(+[](double x) { return x * std::tanh(softplus(x)); })},
    {"IsNaN", giving(is_nan)},
    {"IsInf", formula(is_infinite)},
});

}  // namespace

void activate(const Array& array, const Activation& activation) { apply(array, array, activation); }

Array mapped(const Array& array, const std::function<double(double)>& function) {
  Array result = Array::allocate(DataType::kFloat64, array.shape, array.order());
  transform<double>(result, array.as(DataType::kFloat64), std::cref(function));
  return result;
}

}  // namespace tilecheck
