#include "graph/ops/matrix.h"

#include <algorithm>
#include <cmath>

#include "kernels/arithmetic.h"
#include "kernels/onednn.h"
#include "kernels/ops/quantise.h"
#include "kernels/reference.h"

namespace tilecheck {
namespace {

// An operand with one dimension for each label: of size 1 where it lacks the label, and a diagonal where it repeats it.
Array by_label(const Array& operand, const std::vector<int>& labels, std::size_t label_count) {
  Array view{operand.dtype, Shape(label_count, 1), Shape(label_count), operand.owner, operand.start};
  for (std::size_t dim = 0; dim < labels.size(); ++dim) {
    if (operand.shape[dim] == 1) continue;
    view.shape[labels[dim]] = operand.shape[dim];
    view.strides[labels[dim]] += operand.strides[dim];
  }
  return view;
}

// Multiplies two labelled operands and sums over the labels in `summed`, as one batch of matrix products.
Array contract(onednn::Cache& cache, const Array& left, const Array& right, const std::vector<bool>& summed) {
  enum Role { kBatch, kRow, kInner, kColumn };
  std::array<DimOrder, 4> labels;
  std::array<std::int64_t, 4> sizes{1, 1, 1, 1};
  Shape left_shape = left.shape, right_shape = right.shape, shape(summed.size(), 1);
  for (int label = 0; label < std::ssize(summed); ++label) {
    const std::int64_t extent = left.shape[label] == 1 ? right.shape[label] : left.shape[label];
    const Role role = summed[label]             ? kInner
                      : right.shape[label] == 1 ? kRow
                      : left.shape[label] == 1  ? kColumn
                                                : kBatch;
    labels[role].push_back(label);
    sizes[role] *= extent;
    if (role == kInner) {
      left_shape[label] = right_shape[label] = extent;
    } else {
      shape[label] = extent;
    }
  }
  const auto ordered = [&](std::initializer_list<Role> roles) {
    DimOrder order;
    for (const Role role : roles) order.insert(order.end(), labels[role].begin(), labels[role].end());
    return order;
  };
  const DimOrder order = ordered({kBatch, kRow, kInner, kColumn});
  const Array a = left.broadcast_to(left_shape).permuted(order).reshaped({sizes[kBatch], sizes[kRow], sizes[kInner]});
  Array b = right.broadcast_to(right_shape).permuted(order).reshaped({sizes[kBatch], sizes[kInner], sizes[kColumn]});
  const Array flat = a.dtype == DataType::kFloat32 && sizes[kInner] > 0
                         ? onednn::multiply(cache, a, {[&] { return b; }, b.shape}, {}, {})
                         : reference::multiply(a, b);
  Shape ordered_shape;
  DimOrder back(order.size());
  for (int i = 0; i < std::ssize(order); ++i) {
    ordered_shape.push_back(shape[order[i]]);
    back[order[i]] = i;
  }
  return flat.as(arithmetic_type(a.dtype)).reshaped(ordered_shape).permuted(back);
}

// Takes the operands from left to right, summing over a label as soon as no later operand has it.
Array contract_all(Call& call, const Contraction& contraction, std::vector<Array> operands) {
  const std::size_t count = contraction.extents.size();
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = by_label(operands[i], contraction.operands[i], count);
  if (operands.size() == 1) operands.push_back(Array::filled(operands[0].dtype, Shape(count, 1), 1));
  auto& caches = call.state<std::vector<onednn::Cache>>();
  caches.resize(operands.size());
  Array result = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) {
    std::vector<bool> summed(count);
    for (std::size_t label = contraction.output_rank; label < count; ++label)
      summed[label] = std::ranges::all_of(std::span(operands).subspan(i + 1),
                                          [&](const Array& later) { return later.shape[label] == 1; });
    result = contract(caches[i], result, operands[i].as(result.dtype), summed);
  }
  return result.reshaped(call.shape());
}

// The usual layer: activations by one matrix, with a row of biases and an activation, in one primitive.
std::optional<Array> dense_layer(Call& call, const Array& left, bool right_transposed) {
  const Node& node = call.node;
  if (left.dtype != DataType::kFloat32 || node.input(1).rank() != 2 || left.elements() == 0) return std::nullopt;
  const std::int64_t inner = left.shape.back(), columns = call.shape().back();
  if (call.has(2) && (node.input(2).elements() != columns || (columns > 1 && node.shape(2).back() != columns)))
    return std::nullopt;
  auto& caches = call.state<std::vector<onednn::Cache>>();
  const bool first_call = caches.empty();
  caches.resize(1);
  const onednn::Weights weights{[&] { return right_transposed ? call.in_once(1).permuted({1, 0}) : call.in_once(1); },
                                {inner, columns},
                                is_fixed(*node.inputs[1])};
  const Array result = onednn::multiply(caches[0], left.reshaped({left.elements() / inner, inner}), weights,
                                        call.has(2) ? call.in(2) : Array{}, node.activation);
  if (first_call && call.is_constant(1)) node.inputs[1]->constant->release_pages();
  call.applied_activation = true;
  return result.reshaped(call.shape());
}

Array matmul(Call& call) {
  if (auto result = dense_layer(call, call.in(0), false)) return *result;
  const Array result = contract_all(call, matmul_contraction(call.node), {call.in(0), call.in(1)});
  return call.has(2) ? plus(result, call.in(2)) : result;
}

Array gemm(Call& call) {
  const Node& node = call.node;
  const float alpha = node.real("alpha", 1), beta = node.real("beta", 1);
  if (alpha == 1 && beta == 1)
    if (auto result = dense_layer(call, node.integer("transA", 0) != 0 ? call.in(0).permuted({1, 0}) : call.in(0),
                                  node.integer("transB", 0) != 0))
      return *result;
  const Array result = times(contract_all(call, gemm_contraction(node), {call.in(0), call.in(1)}), alpha);
  return call.has(2) && beta != 0 ? plus(result, times(call.in(2), beta)) : result;
}

Array einsum(Call& call) {
  std::vector<Array> operands;
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i) operands.push_back(call.in(i));
  return contract_all(call, einsum_contraction(call.node), operands);
}

// Doubles hold these sums exactly, and multiply faster than 64-bit integers.
Array integer_matmul(Call& call, std::size_t right, std::size_t left_zero, std::size_t right_zero) {
  return contract_all(call, matmul_contraction(call.node, right),
                      {without_zero_point(call, 0, left_zero, 0).as(DataType::kFloat64),
                       without_zero_point(call, right, right_zero, call.in(right).rank() - 1).as(DataType::kFloat64)});
}

Array quantised_matmul(Call& call) {
  const Array scaled = times(times(integer_matmul(call, 3, 2, 5), call.in(4)), call.scalar(1) / call.scalar(6));
  return quantised(scaled, call.in(7).reshaped({}), call.node.output().dtype);
}

// By Gaussian elimination with partial pivoting, which overwrites the matrix.
double determinant_of(double* matrix, std::int64_t n) {
  const auto row = [&](std::int64_t i) { return std::span(matrix + i * n, n); };
  double result = 1;
  for (std::int64_t k = 0; k < n && result != 0; ++k) {
    std::int64_t pivot = k;
    for (std::int64_t i = k + 1; i < n; ++i)
      if (!(std::abs(row(i)[k]) <= std::abs(row(pivot)[k]))) pivot = i;
    if (pivot != k) std::ranges::swap_ranges(row(pivot), row(k));
    result *= pivot == k ? row(k)[k] : -row(k)[k];
    for (std::int64_t i = k + 1; i < n; ++i) {
      const double factor = row(i)[k] / row(k)[k];
      for (std::int64_t j = k; j < n; ++j) row(i)[j] -= factor * row(k)[j];
    }
  }
  return result;
}

Array determinant(Call& call) {
  const Tensor matrices = call.in(0).to_tensor(DataType::kFloat64);
  const std::int64_t n = matrices.shape().back();
  Array result = Array::allocate(DataType::kFloat64, call.shape());
  for (std::int64_t i = 0; i < result.elements(); ++i)
    result.data<double>()[i] = determinant_of(matrices.data<double>().data() + i * n * n, n);
  return result;
}

const KernelFamily kMatrixKernels({
    {"MatMul", giving(matmul)},
    {"Gemm", giving(gemm)},
    {"Einsum", giving(einsum)},
    {"Det", giving(determinant)},
    {"MatMulInteger", giving([](Call& call) { return integer_matmul(call, 1, 2, 3); })},
    {"QLinearMatMul", giving(quantised_matmul)},
});

}  // namespace
}  // namespace tilecheck
