#include "kernels/onednn.h"

#include <algorithm>
#include <limits>
#include <oneapi/dnnl/dnnl.hpp>

#include "core/text.h"
#include "kernels/interpreter.h"
#include "kernels/kernel.h"
#include "kernels/nan_watch.h"

namespace tilecheck::onednn {

struct Prepared {
  int threads = ThreadCount::current();  // A primitive keeps the number that it was made for.
  Shape weight_strides;                  // Of weights that are read as they are.
  dnnl::primitive primitive;
  dnnl::stream stream;
  std::unordered_map<int, dnnl::memory> arguments;
  Array packed_weights;
  std::int64_t scratch_bytes = 0;
  Cache unfused;  // The same without its activation. It is made at the first NaN.
};

namespace {

using dnnl::algorithm;
using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
constexpr auto kFloat = dnnl::memory::data_type::f32;
constexpr auto kInference = dnnl::prop_kind::forward_inference;

const dnnl::engine& engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

Desc describe(const Array& array) { return {array.shape, kFloat, array.strides}; }
Desc any_layout(const Shape& shape) { return {shape, kFloat, Tag::any}; }

// Scratch memory is ours, so that a primitive may run on another thread than the one that made it.
dnnl::primitive_attr attributes_for(const Activation& activation) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (!activation) return attributes;
  constexpr std::array kAlgorithms{algorithm::undef,
                                   algorithm::eltwise_relu,
                                   algorithm::eltwise_relu,
                                   algorithm::eltwise_clip,
                                   algorithm::eltwise_logistic,
                                   algorithm::eltwise_tanh,
                                   algorithm::eltwise_gelu_erf,
                                   algorithm::eltwise_gelu_tanh};
  const algorithm function = kAlgorithms[static_cast<int>(activation.kind)];
  dnnl::post_ops after;
#if DNNL_VERSION_MAJOR >= 3
  after.append_eltwise(function, activation.alpha, activation.beta);
#else
  after.append_eltwise(1, function, activation.alpha, activation.beta);
#endif
  attributes.set_post_ops(after);
  return attributes;
}

template <class Primitive, class... Arguments>
typename Primitive::primitive_desc choose(const dnnl::primitive_attr& attributes, const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), arguments..., attributes};
#else
  return {typename Primitive::desc(arguments...), attributes, engine()};
#endif
}

Cache prepare(const dnnl::primitive_desc& chosen) {
  auto prepared = std::make_shared<Prepared>();
  prepared->primitive = dnnl::primitive(chosen);
  prepared->stream = dnnl::stream(engine());
  prepared->scratch_bytes = static_cast<std::int64_t>(chosen.scratchpad_desc().get_size());
  for (const auto& [argument, desc] : {std::pair{DNNL_ARG_SRC, chosen.src_desc(0)},
                                       {DNNL_ARG_WEIGHTS, chosen.weights_desc(0)},
                                       {DNNL_ARG_BIAS, chosen.weights_desc(1)},
                                       {DNNL_ARG_DST, chosen.dst_desc(0)},
                                       {DNNL_ARG_SCRATCHPAD, chosen.scratchpad_desc()}})
    if (desc.get_size() > 0) prepared->arguments.emplace(argument, dnnl::memory(desc, engine(), nullptr));
  return prepared;
}

bool is_ready(const Cache& cache) { return cache && cache->threads == ThreadCount::current(); }

// Lays weights out as the primitive wants them.
void pack(Prepared& prepared, const Array& weights) {
  dnnl::memory& target = prepared.arguments.at(DNNL_ARG_WEIGHTS);
  if (!prepared.packed_weights.defined())
    prepared.packed_weights = Array::from(
        Tensor::uninitialised({DataType::kUInt8, {static_cast<std::int64_t>(target.get_desc().get_size())}}));
  target.set_data_handle(prepared.packed_weights.start);
  dnnl::memory source(describe(weights), engine(), weights.start);
  dnnl::reorder(source, target).execute(prepared.stream, source, target);
  prepared.stream.wait();
}

void execute(Prepared& prepared, const Array& input, const Array& bias, const Array& output) {
  const auto scratch = ArrayPool::take(Bytes{prepared.scratch_bytes});
  if (prepared.scratch_bytes > 0) prepared.arguments.at(DNNL_ARG_SCRATCHPAD).set_data_handle(scratch.get());
  if (bias.defined()) prepared.arguments.at(DNNL_ARG_BIAS).set_data_handle(bias.start);
  prepared.arguments.at(DNNL_ARG_SRC).set_data_handle(input.start);
  prepared.arguments.at(DNNL_ARG_DST).set_data_handle(output.start);
  prepared.primitive.execute(prepared.stream, prepared.arguments);
  prepared.stream.wait();
}

// Whether the result is right: a fused activation turns a NaN into a number.
bool execute_fused(Prepared& prepared, const Activation& activation, const Array& input, const Array& bias,
                   const Array& output) {
  if (activation) return !meets_nan([&] { execute(prepared, input, bias, output); });
  execute(prepared, input, bias, output);
  return true;
}

Array with_activation(Array result, const Activation& activation) {
  activate(result, activation);
  return result;
}

// oneDNN starts each maximum at the lowest finite number, so that is what it gives for minus infinity.
bool holds_lowest_float(const Array& packed) {
  return std::count(packed.data<float>(), packed.data<float>() + packed.elements(),
                    std::numeric_limits<float>::lowest()) > 0;
}

template <class Work>
auto reporting_errors(Work work) {
  try {
    return work();
  } catch (const dnnl::error& error) {
    throw InputError({.what = str_cat("oneDNN cannot run an op of these sizes: ", error.what())});
  }
}

// oneDNN counts dilation from 0, and pads after the data by exactly what the last window needs.
struct Geometry {
  explicit Geometry(const Window& window, bool transposed) : after(window.pad_after) {
    for (int i = 0; i < window.rank(); ++i) {
      gaps.push_back(window.dilations[i] - 1);
      const std::int64_t needed =
          (window.output[i] - 1) * window.strides[i] + window.span(i) - window.input[i] - window.pad_before[i];
      if (!transposed) after[i] = std::max<std::int64_t>(needed, 0);
    }
  }
  Shape gaps, after;
};

// As oneDNN orders them: [groups,] output channels, input channels, taps.
Array grouped_weights(const Array& weights, const Convolution& convolution) {
  Shape shape = weights.shape;
  const bool grouped = convolution.groups > 1;
  shape[0] /= convolution.groups;
  if (grouped) shape.insert(shape.begin(), convolution.groups);
  DimOrder order = row_major_order(shape.size());
  if (convolution.transposed) std::swap(order[grouped ? 1 : 0], order[grouped ? 2 : 1]);
  return weights.row_major().reshaped(shape).permuted(order);
}

// A matrix, or a batch of them, in a layout that a GEMM reads as it is: packed, and perhaps transposed.
Array gemm_layout(const Array& matrix) {
  DimOrder turned = row_major_order(matrix.shape.size());
  std::swap(turned[matrix.rank() - 1], turned[matrix.rank() - 2]);
  return !matrix.is_packed(row_major_order(turned.size())) && matrix.is_packed(turned) ? matrix.packed(turned)
                                                                                       : matrix.row_major();
}

}  // namespace

Array convolve(Cache& cache, const Convolution& convolution, const Array& input, const Weights& weights,
               const Array& bias) {
  return reporting_errors([&] {
    const DimOrder order = channels_last_order(input.shape.size());
    const Array source = input.packed(order), packed_bias = bias.defined() ? bias.row_major() : bias;
    Array result = Array::allocate(DataType::kFloat32, convolution.output, order);
    if (!is_ready(cache)) {
      const Window& window = convolution.window;
      const Geometry geometry(window, convolution.transposed);
      const Array kernel = grouped_weights(weights.load(), convolution);
      const auto make = [&]<class Primitive>(std::type_identity<Primitive>, algorithm method) {
        return prepare(choose<Primitive>(attributes_for(convolution.activation), kInference, method, describe(source),
                                         any_layout(kernel.shape), bias.defined() ? describe(packed_bias) : Desc(),
                                         describe(result), window.strides, geometry.gaps, window.pad_before,
                                         geometry.after));
      };
      cache = convolution.transposed
                  ? make(std::type_identity<dnnl::deconvolution_forward>(), algorithm::deconvolution_direct)
                  : make(std::type_identity<dnnl::convolution_forward>(), algorithm::convolution_direct);
      pack(*cache, kernel);
    } else if (!weights.constant) {
      pack(*cache, grouped_weights(weights.load(), convolution));
    }
    if (execute_fused(*cache, convolution.activation, source, packed_bias, result)) return result;
    Convolution unfused = convolution;
    unfused.activation = {};
    return with_activation(convolve(cache->unfused, unfused, source, weights, bias), convolution.activation);
  });
}

Array multiply(Cache& cache, const Array& left, const Weights& right, const Array& bias, const Activation& activation) {
  return reporting_errors([&] {
    const Array source = left.row_major();
    const Array varying = right.constant ? Array{} : gemm_layout(right.load());
    Shape shape = left.shape;
    shape.back() = right.shape.back();
    Array result = Array::allocate(DataType::kFloat32, shape);
    const Array row =
        bias.defined()
            ? bias.reshaped(shape.size() == 2 ? Shape{1, shape.back()} : Shape{1, 1, shape.back()}).row_major()
            : bias;
    if (!is_ready(cache) || cache->weight_strides != varying.strides) {
      cache = prepare(choose<dnnl::matmul>(attributes_for(activation), describe(source),
                                           right.constant ? any_layout(right.shape) : describe(varying),
                                           bias.defined() ? describe(row) : Desc(), describe(result)));
      cache->weight_strides = varying.strides;
      if (right.constant) pack(*cache, gemm_layout(right.load()));
    }
    if (!right.constant) cache->arguments.at(DNNL_ARG_WEIGHTS).set_data_handle(varying.start);
    if (execute_fused(*cache, activation, source, row, result)) return result;
    return with_activation(multiply(cache->unfused, source, right, bias, {}), activation);
  });
}

std::optional<Array> pool(Cache& cache, Pooling pooling, const Window& window, const Array& input) {
  return reporting_errors([&]() -> std::optional<Array> {
    const DimOrder order = channels_last_order(input.shape.size());
    const Array source = input.packed(order);
    Shape shape = input.shape;
    std::ranges::copy(window.output, shape.begin() + 2);
    Array result = Array::allocate(DataType::kFloat32, shape, order);
    if (!is_ready(cache)) {
      constexpr std::array kMethods{algorithm::pooling_max, algorithm::pooling_avg_exclude_padding,
                                    algorithm::pooling_avg_include_padding};
      const Geometry geometry(window, false);
#if DNNL_VERSION_MAJOR >= 3
      using Primitive = dnnl::pooling_forward;
#else
      using Primitive = dnnl::pooling_v2_forward;
#endif
      cache = prepare(choose<Primitive>(attributes_for({}), kInference, kMethods[static_cast<int>(pooling)],
                                        describe(source), describe(result), window.strides, window.kernel,
                                        geometry.gaps, window.pad_before, geometry.after));
    }
    const bool met_nan = meets_nan([&] { execute(*cache, source, {}, result); });
    if (pooling == Pooling::kMax && (met_nan || holds_lowest_float(result))) return std::nullopt;
    return result;
  });
}

}  // namespace tilecheck::onednn
