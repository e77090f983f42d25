// Ops on weights of a few bits.
#include "graph/ops/packed.h"

#include <algorithm>

#include "kernels/fast/product.h"
#include "kernels/kernel.h"

namespace tilecheck {
namespace {

// Codes of 2, 4 or 8 bits in rows that each start at a whole byte. The first of a byte is in its lowest bits.
class Codes {
 public:
  Codes(const Array& bytes, DataType code, std::int64_t per_row)
      : bytes_(bytes.row_major()), bits_(element_bits(code)), row_bytes_(bytes_of(code, per_row).count()) {}

  int at(std::int64_t row, std::int64_t i) const {
    return (bytes_.data<std::uint8_t>()[row * row_bytes_ + i * bits_ / 8] >> (i * bits_ % 8)) & ((1 << bits_) - 1);
  }

 private:
  Array bytes_;
  int bits_;
  std::int64_t row_bytes_;
};

float middle_code(DataType code) { return static_cast<float>(1 << (element_bits(code) - 1)); }

Array row_major_floats(const Array& array) { return array.as(DataType::kFloat32).row_major(); }

// One for each of `shape`, which is that of the scales. Bytes hold several, along its last dimension.
Array zero_points_of(Call& call, DataType code, const Shape& shape) {
  if (!call.has(3)) return Array::filled(DataType::kFloat32, shape, middle_code(code));
  if (call.node.input(3).dtype != DataType::kUInt8) return row_major_floats(call.in_once(3));
  const Codes codes(call.in_once(3), code, shape.back());
  Array result = Array::allocate(DataType::kFloat32, shape);
  for (std::int64_t i = 0; i < result.elements(); ++i)
    result.data<float>()[i] = static_cast<float>(codes.at(i / shape.back(), i % shape.back()));
  return result;
}

// These two give [N, K].
Array n_bit_weights(Call& call, const PackedMatrix& matrix) {
  const std::int64_t blocks = matrix.blocks_per_column();
  const Codes codes(call.in_once(1), matrix.code, blocks * matrix.block);
  const Array scales = row_major_floats(call.in_once(2)),
              zeros = zero_points_of(call, matrix.code, {matrix.columns, blocks});
  Shape block_of = call.has(4) ? call.integers(4) : Shape(matrix.inner);
  for (std::int64_t k = 0; k < matrix.inner; ++k)
    block_of[k] = call.has(4) ? call.checked_index(block_of[k], blocks) : k / matrix.block;
  Array weights = Array::from(Tensor::uninitialised({DataType::kFloat32, {matrix.columns, matrix.inner}}));
  float* out = weights.data<float>();
  for (std::int64_t n = 0; n < matrix.columns; ++n) {
    const float *const scale = scales.data<float>() + n * blocks, *const zero = zeros.data<float>() + n * blocks;
    for (std::int64_t k = 0; k < matrix.inner; ++k)
      *out++ = (static_cast<float>(codes.at(n, k)) - zero[block_of[k]]) * scale[block_of[k]];
  }
  return weights;
}

// The two code books of bitsandbytes. There the first code of a byte is in its highest bits.
Array bnb4_weights(Call& call, const PackedMatrix& matrix) {
  static constexpr std::array<float, 16> kFp4{0, 0.0625F / 12,  8.0F / 12,  1,  4.0F / 12,  0.5F,  2.0F / 12,  0.25F,
                                              0, -0.0625F / 12, -8.0F / 12, -1, -4.0F / 12, -0.5F, -2.0F / 12, -0.25F};
  static constexpr std::array<float, 16> kNormalFloat4{
      -1,          -0.69619280F, -0.52507305F, -0.39491749F, -0.28444138F, -0.18477343F, -0.09105004F, 0,
      0.07958030F, 0.16093020F,  0.24611230F,  0.33791524F,  0.44070983F,  0.56261700F,  0.72295684F,  1};
  const auto& book = call.node.integer("quant_type") == 0 ? kFp4 : kNormalFloat4;
  const Codes codes(call.in_once(1), matrix.code, 0);
  const Array scales = row_major_floats(call.in_once(2));
  Array weights = Array::from(Tensor::uninitialised({DataType::kFloat32, {matrix.columns, matrix.inner}}));
  for (std::int64_t i = 0, count = weights.elements(); i < count; ++i)
    weights.data<float>()[i] = book[codes.at(0, i ^ 1)] * scales.data<float>()[i / matrix.block];
  return weights;
}

using RightOperand = std::unique_ptr<fast::RightOperand>;

// The codes stay as they are, unless g_idx reorders their blocks or a block ends inside a word.
RightOperand n_bit_operand(Call& call, const PackedMatrix& matrix) {
  const fast::CodedPanels::Coding coding{matrix.inner, element_bits(matrix.code), matrix.block};
  if (call.has(4) || !coding.fills_words()) return fast::panels_of(n_bit_weights(call, matrix).permuted({1, 0}));
  const Shape per_block{matrix.columns, matrix.blocks_per_column()};
  const Array bytes = call.in_once(1);
  return std::make_unique<fast::CodedPanels>(coding,
                                             bytes.reshaped({matrix.columns, bytes.elements() / matrix.columns}),
                                             row_major_floats(call.in_once(2)).reshaped(per_block),
                                             zero_points_of(call, matrix.code, per_block).reshaped(per_block));
}

RightOperand bnb4_operand(Call& call, const PackedMatrix& matrix) {
  return fast::panels_of(bnb4_weights(call, matrix).permuted({1, 0}));
}

Kernel packed_product(RightOperand (*lay_out)(Call&, const PackedMatrix&)) {
  return giving([lay_out](Call& call) {
    const auto is_constant = [](const Value* input) { return input == nullptr || input->constant; };
    auto& weights = call.state<RightOperand>();
    if (!weights || !std::ranges::all_of(std::span(call.node.inputs).subspan(1), is_constant)) {
      weights = lay_out(call, packed_matrix_of(call.node));
      call.release(1);
    }
    const Array rows =
        call.in(0).as(DataType::kFloat32).reshaped({call.in(0).elements() / weights->depth, weights->depth});
    const Array bias = call.has(5) ? call.in(5).as(DataType::kFloat32) : Array{};
    call.applied_activation = true;
    return fast::multiply(rows, *weights, bias, call.node.activation).reshaped(call.shape());
  });
}

// Only the rows that are picked are widened.
Array packed_gather(Call& call) {
  const PackedTable table = packed_table_of(call.node);
  const std::span<const std::int64_t> shape = table.type.shape;
  const bool is_in_bytes = call.node.input(0).dtype == DataType::kUInt8,
             is_signed = is_signed_integer(table.type.dtype);
  const Array data = call.in(0).row_major(), scales = row_major_floats(call.in(2));
  const Codes codes(data, is_in_bytes ? table.type.dtype : DataType::kUInt8, 0);
  Array& zeros = call.state<Array>();
  if (!zeros.defined() || (call.has(3) && !call.is_constant(3)))
    zeros = is_in_bytes || call.has(3) ? zero_points_of(call, table.type.dtype, scales.shape)
                                       : Array::filled(DataType::kFloat32, scales.shape, 0);

  const std::int64_t run = product(shape.subspan(table.gather_axis + 1)), rows = shape[table.gather_axis];
  const std::int64_t inner = product(shape.subspan(table.quantised_axis + 1)), length = shape[table.quantised_axis];
  const auto value_at = [&](std::int64_t i) {
    const std::int64_t line = i / inner / length, block = i / inner % length / table.block;
    const std::int64_t parameter = (line * scales.shape[table.quantised_axis] + block) * inner + i % inner;
    const int code = is_signed ? data.data<std::int8_t>()[i] : codes.at(0, i);
    return (static_cast<float>(code) - zeros.data<float>()[parameter]) * scales.data<float>()[parameter];
  };
  Array result = Array::allocate(DataType::kFloat32, call.shape());
  float* out = result.data<float>();
  const Shape indices = call.integers(1);
  for (std::int64_t outer = 0; outer < product(shape.first(table.gather_axis)); ++outer) {
    for (const std::int64_t index : indices) {
      const std::int64_t start = (outer * rows + call.checked_index(index, rows)) * run;
      for (std::int64_t i = 0; i < run; ++i) *out++ = value_at(start + i);
    }
  }
  return result;
}

const KernelFamily kPackedKernels({{"com.microsoft.MatMulNBits", packed_product(n_bit_operand)},
                                   {"com.microsoft.MatMulBnb4", packed_product(bnb4_operand)},
                                   {"com.microsoft.GatherBlockQuantized", giving(packed_gather)}});

}  // namespace
}  // namespace tilecheck
