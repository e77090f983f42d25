#include "profile/work/matrix_rules.h"

#include <algorithm>

#include "core/text.h"
#include "core/work.h"

namespace tilecheck::profile {
namespace {

using work::times;
using Cost = std::optional<OperatorCost>;

OperatorCost matrix_cost(const Call& call, std::int64_t macs, std::int64_t input_elements, std::int64_t output_elements,
                         std::string parameters) {
  const std::int64_t size = call.input_element_size();
  return {
      .work = {.flops = times(2, macs), .bytes = times(size, plus(input_elements, output_elements)), .is_matrix = true},
      .bias = {.flops = output_elements, .bytes = times(2 * size, output_elements)},
      .parameters = std::move(parameters)};
}

Cost convolution_cost(const Call& call, const Dims& input, const Dims& weight, const Dims& output, bool is_transposed) {
  if (weight.size() < 3 || input.size() != weight.size() || output.size() != weight.size() || weight[1] == 0) return {};
  const Dims& swept = is_transposed ? input : output;
  const std::int64_t positions = times(swept[0], element_count(std::span(swept).subspan(2)));
  const std::int64_t groups = std::max<std::int64_t>((is_transposed ? output : input)[1] / weight[1], 1);
  const auto field = [](const Dims& dims, std::string_view height, std::string_view width) {
    return str_cat(height, dims.size() > 3 ? dims[dims.size() - 2] : 1, width, dims.back());
  };
  OperatorCost cost = matrix_cost(call, work::convolution_macs(positions, element_count(weight)),
                                  plus(element_count(input), element_count(weight)), element_count(output),
                                  str_cat("N=", input[0], ",C=", input[1], field(input, ",H=", ",W="), ",K=", output[1],
                                          field(output, ",P=", ",Q="), field(weight, ",R=", ",S="), ",g=", groups));
  cost.groups = groups;
  return cost;
}

// Where a convolution's settings stand among its arguments, after the input and the weight.
struct ConvolutionLayout {
  bool is_transposed;
  std::size_t dilation, output_padding, groups;
  std::size_t stride = 3, padding = 4;
};

Cost convolution(const Call& call, const ConvolutionLayout& layout) {
  auto input = call.input(0, "input");
  const auto weight = call.input(1, "weight");
  if (!input || !weight || weight->size() < 3) return {};
  if (input->size() + 1 == weight->size()) input->insert(input->begin(), 1);
  if (input->size() != weight->size()) return {};
  const std::size_t axes = weight->size() - 2;
  const auto mode = call.value(layout.padding, "padding", "0");
  const auto stride = call.numbers(layout.stride, "stride", "1", axes);
  const auto padding =
      mode == "same" || mode == "valid" ? Dims(axes) : call.numbers(layout.padding, "padding", "0", axes);
  const auto dilation = call.numbers(layout.dilation, "dilation", "1", axes);
  const auto extra =
      layout.is_transposed ? call.numbers(layout.output_padding, "output_padding", "0", axes) : Dims(axes);
  const auto groups = call.numbers(layout.groups, "groups", "1", 1);
  if (!stride || !padding || !dilation || !extra || !groups) return {};

  Dims output = {(*input)[0], layout.is_transposed ? (*weight)[1] * groups->front() : (*weight)[0]};
  for (std::size_t i = 0; i < axes; ++i) {
    const std::int64_t size = (*input)[i + 2];
    const std::int64_t window = (*dilation)[i] * ((*weight)[i + 2] - 1) + 1;
    const std::int64_t room = size + 2 * (*padding)[i] - window;
    if ((*stride)[i] == 0) return {};
    if (layout.is_transposed) {
      output.push_back((size - 1) * (*stride)[i] - 2 * (*padding)[i] + window + (*extra)[i]);
    } else {
      output.push_back(mode == "same" ? size : room < 0 ? -1 : room / (*stride)[i] + 1);
    }
    if (output.back() < 0) return {};
  }
  return convolution_cost(call, *input, *weight, output, layout.is_transposed);
}

Cost plain_convolution(const Call& call) { return convolution(call, {false, 5, 0, 6}); }
Cost transposed_convolution(const Call& call) { return convolution(call, {true, 7, 5, 6}); }
Cost cudnn_convolution(const Call& call) { return convolution(call, {false, 4, 0, 5, 3, 2}); }
Cost backend_convolution(const Call& call) { return convolution(call, {false, 5, 0, 6, 4, 3}); }
Cost general_convolution(const Call& call) {
  const auto is_transposed = call.numbers(6, "transposed", "0", 1);
  return is_transposed ? convolution(call, {is_transposed->front() != 0, 5, 7, 8}) : Cost{};
}

// The data gradient and the weight gradient each cost what the forward pass did.
Cost convolution_backward(const Call& call) {
  const auto output = call.input(0), input = call.input(1), weight = call.input(2);
  const auto is_transposed = call.numbers(7, "transposed", "", 1), wanted = call.numbers(10, "output_mask", "", 3);
  if (!output || !input || !weight || !is_transposed || !wanted) return {};
  Cost cost = convolution_cost(call, *input, *weight, *output, is_transposed->front() != 0);
  if (cost) {
    cost->work.flops = times(cost->work.flops, (*wanted)[0] + (*wanted)[1]);
    cost->work.bytes = times(cost->work.bytes, (*wanted)[0] + (*wanted)[1]);
  }
  return cost;
}

template <bool kIsTransposed>
Cost onnx_convolution(const Call& call) {
  const auto input = call.input(0), weight = call.input(1), output = call.output();
  return input && weight && output ? convolution_cost(call, *input, *weight, *output, kIsTransposed) : Cost{};
}

// cuBLAS, and so PyProf, calls the rows N and the columns M.
OperatorCost product_cost(const Call& call, std::int64_t batch, std::int64_t m, std::int64_t k, std::int64_t n,
                          std::int64_t input_elements) {
  return matrix_cost(call, work::matmul_macs(batch, m, k, n), input_elements, times(batch, times(m, n)),
                     str_cat(batch == 1 ? "" : str_cat("B=", batch, ","), "M=", n, ",N=", m, ",K=", k));
}

Cost product_of(const Call& call, std::optional<Dims> a, std::optional<Dims> b) {
  if (!a || !b || a->empty() || b->empty()) return {};
  if (a->size() == 1) a->insert(a->begin(), 1);
  if (b->size() == 1) b->push_back(1);
  const std::size_t rank = std::max(a->size(), b->size());
  a->insert(a->begin(), rank - a->size(), 1);
  b->insert(b->begin(), rank - b->size(), 1);
  if (a->back() != (*b)[rank - 2]) return {};
  std::int64_t batch = 1;
  for (std::size_t i = 0; i + 2 < rank; ++i) batch = times(batch, (*a)[i] == 1 ? (*b)[i] : (*a)[i]);
  return product_cost(call, batch, (*a)[rank - 2], a->back(), b->back(), plus(element_count(*a), element_count(*b)));
}

template <std::size_t kFirst>
Cost product(const Call& call) {
  // Old versions of PyTorch take the scalars before the matrices.
  const std::vector<Dims> tensors = call.tensor_inputs();
  return tensors.size() < kFirst + 2 ? Cost{} : product_of(call, tensors[kFirst], tensors[kFirst + 1]);
}

Cost linear(const Call& call) {
  const auto input = call.input(0, "input"), weight = call.input(1, "weight");
  if (!input || !weight || input->empty() || weight->size() != 2) return {};
  const std::int64_t rows = element_count(std::span(*input).first(input->size() - 1));
  return product_of(call, Dims{rows, input->back()}, Dims{(*weight)[1], (*weight)[0]});
}

// ONNX Runtime records no attributes, and leaves out a weight that it has packed. The output tells both.
Cost onnx_product(const Call& call) {
  const auto a = call.input(0), output = call.output();
  if (!a || !output || a->size() < 2 || output->size() < 2) return product_of(call, a, call.input(1));
  const std::int64_t m = (*output)[output->size() - 2], n = output->back();
  const std::int64_t k = (*a)[a->size() - 2] == m ? a->back() : (*a)[a->size() - 2];
  const std::int64_t weight = std::max(element_count(call.input(1).value_or(Dims{})), times(k, n));
  return product_cost(call, element_count(std::span(*output).first(output->size() - 2)), m, k, n,
                      plus(element_count(*a), weight));
}

// Two products: query by key, then the scores by value. A causal mask is not taken off.
Cost attention(const Call& call) {
  const auto query = call.input(0, "query"), key = call.input(1, "key"), value = call.input(2, "value");
  if (!query || !key || !value || query->size() < 2 || key->size() < 2 || value->size() < 2) return {};
  const std::int64_t rows = element_count(std::span(*query).first(query->size() - 1));
  return matrix_cost(call, work::matmul_macs(1, rows, query->back() + value->back(), (*key)[key->size() - 2]),
                     plus(element_count(*query), plus(element_count(*key), element_count(*value))),
                     times(rows, value->back()), "");
}

using enum OperatorFamily;

constexpr auto kMatrixOperators = std::to_array<MatrixOperator>({
    {"conv1d", kConvolution, plain_convolution},
    {"conv2d", kConvolution, plain_convolution},
    {"conv3d", kConvolution, plain_convolution},
    {"conv_transpose1d", kConvolution, transposed_convolution},
    {"conv_transpose2d", kConvolution, transposed_convolution},
    {"conv_transpose3d", kConvolution, transposed_convolution},
    {"convolution", kConvolution, general_convolution},
    {"_convolution", kConvolution, general_convolution},
    {"cudnn_convolution", kConvolution, cudnn_convolution},
    {"mkldnn_convolution", kConvolution, backend_convolution},
    {"miopen_convolution", kConvolution, backend_convolution},
    {"convolution_backward", kConvolution, convolution_backward},
    {"cudnn_convolution_backward", kConvolution, nullptr},
    {"conv2d_grad", kConvolution, nullptr},
    {"Conv", kConvolution, onnx_convolution<false>},
    {"FusedConv", kConvolution, onnx_convolution<false>},
    {"ConvTranspose", kConvolution, onnx_convolution<true>},
    {"NhwcFusedConv", kConvolution, nullptr},
    {"QLinearConv", kConvolution, nullptr},
    {"mm", kProduct, product<0>},
    {"bmm", kProduct, product<0>},
    {"matmul", kProduct, product<0>},
    {"matmul_v2", kProduct, product<0>},
    {"mv", kProduct, product<0>},
    {"dot", kProduct, product<0>},
    {"_int_mm", kProduct, product<0>},
    {"_scaled_mm", kProduct, product<0>},
    {"addmm", kProduct, product<1>},
    {"addmv", kProduct, product<1>},
    {"baddbmm", kProduct, product<1>},
    {"linear", kProduct, linear},
    {"matmul_grad", kProduct, nullptr},
    {"matmul_v2_grad", kProduct, nullptr},
    {"MatMul", kProduct, onnx_product},
    {"FusedMatMul", kProduct, onnx_product},
    {"Gemm", kProduct, onnx_product},
    {"FusedGemm", kProduct, onnx_product},
    {"scaled_dot_product_attention", kOtherMatrix, attention},
    {"_scaled_dot_product_flash_attention", kOtherMatrix, attention},
    {"_scaled_dot_product_efficient_attention", kOtherMatrix, attention},
    {"_scaled_dot_product_flash_attention_backward", kOtherMatrix, nullptr},
    {"_scaled_dot_product_flash_attention_for_cpu_backward", kOtherMatrix, nullptr},
    {"_scaled_dot_product_efficient_attention_backward", kOtherMatrix, nullptr},
    {"_scaled_dot_product_cudnn_attention_backward", kOtherMatrix, nullptr},
    {"_cudnn_rnn", kOtherMatrix, nullptr},
    {"_cudnn_rnn_backward", kOtherMatrix, nullptr},
    {"mkldnn_rnn_layer", kOtherMatrix, nullptr},
    {"mkldnn_rnn_layer_backward", kOtherMatrix, nullptr},
    {"Attention", kOtherMatrix, nullptr},
    {"MultiHeadAttention", kOtherMatrix, nullptr},
    {"LSTM", kOtherMatrix, nullptr},
    {"GRU", kOtherMatrix, nullptr},
    {"RNN", kOtherMatrix, nullptr},
});

}  // namespace

const MatrixOperator* find_matrix_operator(std::string_view name) {
  const auto* found = std::ranges::find(kMatrixOperators, name, &MatrixOperator::name);
  return found == kMatrixOperators.end() ? nullptr : found;
}

}  // namespace tilecheck::profile
