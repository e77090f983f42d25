#include "graph/ops/matrix.h"

#include <algorithm>
#include <cmath>

#include "kernels/arithmetic.h"
#include "kernels/fast/product.h"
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
Array contract(const Array& left, const Array& right, const std::vector<bool>& summed) {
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
  const Array b =
      right.broadcast_to(right_shape).permuted(order).reshaped({sizes[kBatch], sizes[kInner], sizes[kColumn]});
  const Array flat =
      fast::can_multiply(a) ? fast::multiply_each(a, b) : reference::multiply(a, b).as(arithmetic_type(a.dtype));
  Shape ordered_shape;
  DimOrder back(order.size());
  for (int i = 0; i < std::ssize(order); ++i) {
    ordered_shape.push_back(shape[order[i]]);
    back[order[i]] = i;
  }
  return flat.reshaped(ordered_shape).permuted(back);
}

// Takes the operands from left to right, summing over a label as soon as no later operand has it.
Array contract_all(Call& call, const Contraction& contraction, std::vector<Array> operands) {
  const std::size_t count = contraction.extents.size();
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = by_label(operands[i], contraction.operands[i], count);
  if (operands.size() == 1) operands.push_back(Array::filled(operands[0].dtype, Shape(count, 1), 1));
  Array result = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) {
    std::vector<bool> summed(count);
    for (std::size_t label = contraction.output_rank; label < count; ++label)
      summed[label] = std::ranges::all_of(std::span(operands).subspan(i + 1),
                                          [&](const Array& later) { return later.shape[label] == 1; });
    result = contract(result, operands[i].as(result.dtype), summed);
  }
  return result.reshaped(call.shape());
}

// The usual layer: activations by one matrix, with a row of biases and an activation, in one pass.
std::optional<Array> dense_layer(Call& call, const Array& left, bool right_transposed) {
  const Node& node = call.node;
  if (left.dtype != DataType::kFloat32 || node.input(1).rank() != 2 || left.elements() == 0) return std::nullopt;
  const std::int64_t inner = left.shape.back(), columns = call.shape().back();
  if (call.has(2) && (node.input(2).elements() != columns || (columns > 1 && node.shape(2).back() != columns)))
    return std::nullopt;
  auto& panels = call.state<std::unique_ptr<fast::RightOperand>>();
  if (!panels || !is_fixed(*node.inputs[1])) {
    panels = fast::panels_of(right_transposed ? call.in_once(1).permuted({1, 0}) : call.in_once(1));
    call.release(1);
  }
  const Array result = fast::multiply(left.reshaped({left.elements() / inner, inner}), *panels,
                                      call.has(2) ? call.in(2) : Array{}, node.activation);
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

// In int32, which wraps, or in int64 if an operand is wider than a byte.
Array integer_matmul(Call& call, const QuantisedInput& left, const QuantisedInput& right) {
  const DataType type = difference_type(call.node, {left, right});
  const Array rows = without_zero_point(call, left, 0, type);
  const auto weights = [&] { return without_zero_point(call, right, call.node.input(right.values).rank() - 1, type); };
  if (!fast::can_multiply(rows) || call.node.input(right.values).rank() != 2)
    return contract_all(call, matmul_contraction(call.node, right.values), {rows, weights()});
  auto& panels = call.state<std::unique_ptr<fast::RightOperand>>();
  if (!panels || !is_stored(call.node, right)) {
    panels = fast::panels_of(weights());
    call.release(right.values);
  }
  const std::int64_t inner = rows.shape.back();
  return fast::multiply(rows.reshaped({rows.elements() / inner, inner}), *panels).reshaped(call.shape());
}

Array quantised_matmul(Call& call) { return requantised(call, integer_matmul(call, {0, 2}, {3, 5}), call.in(4)); }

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
    {"MatMulInteger", giving([](Call& call) { return integer_matmul(call, {0, 2}, {1, 3}); })},
    {"QLinearMatMul", giving(quantised_matmul)},
});

}  // namespace
}  // namespace tilecheck
