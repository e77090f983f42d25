// ONNX Runtime's ops on weights of a few bits. They are not written out, so that the weights keep their true size.
#include "graph/ops/packed.h"

#include <numeric>

#include "core/elements.h"
#include "core/text.h"
#include "core/work.h"

namespace tilecheck {
namespace {

DataType code_type(const Node& node) {
  const std::int64_t bits = node.integer("bits", 4);
  node.require_supported(bits == 2 || bits == 4 || bits == 8, "bits must be 2, 4 or 8");
  return bits == 2 ? DataType::kUInt2 : bits == 4 ? DataType::kUInt4 : DataType::kUInt8;
}

std::int64_t packed_block_size(const Node& node, std::optional<std::int64_t> fallback = std::nullopt) {
  const std::int64_t block = node.integer("block_size", fallback);
  node.require(block >= 16 && block <= kMaxTensorElements && block % 8 == 0,
               "block_size must be a power of two, of at least 16");
  return block;
}

}  // namespace

PackedMatrix packed_matrix_of(const Node& node) {
  const PackedMatrix matrix{node.integer("K"), node.integer("N"), packed_block_size(node), code_type(node)};
  node.require(matrix.inner > 0 && matrix.columns > 0 && !shape_problem({matrix.inner, matrix.columns}),
               "K or N is out of range");
  return matrix;
}

Shape PackedTable::scales_shape() const {
  Shape shape = type.shape;
  shape[quantised_axis] = (shape[quantised_axis] + block - 1) / block;
  return shape;
}

PackedTable packed_table_of(const Node& node) {
  const std::size_t rank = node.shape(0).size();
  PackedTable table{node.input(0), node.axis(node.integer("gather_axis", 0), rank),
                    node.axis(node.integer("quantize_axis", 1), rank), packed_block_size(node, 128)};
  if (is_packed_integer(table.type.dtype)) return table;
  node.require(table.type.dtype == DataType::kUInt8 && table.quantised_axis == table.type.rank() - 1,
               "the table must be of int4 or uint4, or else of uint8 and quantised along its last axis");
  table.type.dtype = code_type(node);
  table.type.shape.back() *= 8 / element_bits(table.type.dtype);
  return table;
}

namespace {

Types packed_product_type(const Node& node, const PackedMatrix& matrix) {
  require_floating(node, 0);
  require_floating(node, 2);
  node.require(node.input(0).rank() > 0 && node.shape(0).back() == matrix.inner, "the inner dimension is not K");
  node.require(node.input(1).dtype == DataType::kUInt8, "the weights must be bytes");
  TensorType type = node.input(0);
  type.shape.back() = matrix.columns;
  return {type};
}

Types infer_matmul_n_bits(const Node& node) {
  const PackedMatrix matrix = packed_matrix_of(node);
  const std::int64_t blocks = matrix.blocks_per_column();
  const auto has = [&](std::size_t i, std::int64_t per_column) {
    return !node.has_input(i) || node.input(i).elements() == work::times(matrix.columns, per_column);
  };
  node.require(has(1, bytes_of(matrix.code, blocks * matrix.block).count()) && has(2, blocks),
               "the weights or the scales do not match K, N, bits and block_size");
  const bool packs_zero_points = node.has_input(3) && !is_floating(node.input(3).dtype);
  node.require(has(3, packs_zero_points ? bytes_of(matrix.code, blocks).count() : blocks) &&
                   (!packs_zero_points || node.input(3).dtype == DataType::kUInt8),
               "the zero points do not match the scales");
  node.require(!node.has_input(4) || node.input(4).elements() >= matrix.inner,
               "g_idx must have an entry for each of K");
  node.require(has(5, 1), "the bias must have N elements");
  return packed_product_type(node, matrix);
}

// Its blocks run on from one column to the next.
Types infer_matmul_bnb4(const Node& node) {
  const PackedMatrix matrix = packed_matrix_of(node);
  const std::int64_t count = matrix.inner * matrix.columns;
  node.require_supported(node.integer("transB", 1) == 1, "transB must be 1");
  node.require(node.integer("quant_type") == 0 || node.integer("quant_type") == 1, "quant_type must be 0 or 1");
  node.require(node.input(1).elements() == (count + 1) / 2 &&
                   node.input(2).elements() == (count + matrix.block - 1) / matrix.block,
               "the weights or absmax do not match K, N and block_size");
  return packed_product_type(node, matrix);
}

// What a column of the result needs of an input that has something for each column.
InputAccess column_access(const Shape& shape, const PackedMatrix& matrix, int column_axis, int inner_axis) {
  InputAccess access = follow(std::vector(shape.size(), -1));
  if (shape.empty() || shape[0] % matrix.columns != 0) return access;
  const std::int64_t each = shape[0] / matrix.columns;
  access.dims[0] = {.axis = column_axis, .scale = each, .window = each};
  if (each == 1 && shape.size() > 1 && shape[1] == matrix.blocks_per_column())
    access.dims[1] = {.axis = inner_axis, .divisor = matrix.block};
  return access;
}

IterationSpace packed_product_space(const Node& node) {
  const PackedMatrix matrix = packed_matrix_of(node);
  IterationSpace space = aligned_space(node);
  const int inner_axis = node.output().rank();
  space.axes.push_back({matrix.inner, AxisKind::kReduced});
  std::vector<int> axes(inner_axis);
  std::iota(axes.begin(), axes.end(), 0);
  axes.back() = inner_axis;
  space.inputs[0] = follow(axes);
  for (std::size_t i = 1; i < node.inputs.size(); ++i)
    if (node.has_input(i)) space.inputs[i] = column_access(node.shape(i), matrix, inner_axis - 1, inner_axis);
  space.product = IterationSpace::Product{};
  return space;
}

OpDef packed_product(OpDef def) {
  def.domain = kOnnxRuntimeDomain;
  def.min_inputs = 3;
  def.traits = kMultiplies | kTakesActivation;
  def.roles = {.scales = {2, 3, 4}, .parameters = {1}};
  def.cost = [](const Node& node) { return cost_of_macs(work::times(node.output().elements(), node.integer("K"))); };
  def.space = packed_product_space;
  def.sizes = [](const Node& node) {
    const PackedMatrix matrix = packed_matrix_of(node);
    return Parameters{{"M", str_cat(node.output().elements() / matrix.columns)},
                      {"N", str_cat(matrix.columns)},
                      {"K", str_cat(matrix.inner)},
                      {"groups", "1"},
                      {"bits", str_cat(element_bits(matrix.code))},
                      {"block_size", str_cat(matrix.block)}};
  };
  def.packed_parameters = [](const Node& node, std::size_t input) {
    return input == 1 ? std::optional(node.integer("K") * node.integer("N")) : std::nullopt;
  };
  return std::move(def).with({"K", "N", "block_size"});
}

Types infer_packed_gather(const Node& node) {
  const PackedTable table = packed_table_of(node);
  require_integers(node, 1);
  require_floating(node, 2);
  require_same_dtype(node, {0, 3});
  Shape stored = table.scales_shape();
  node.require(node.shape(2) == stored, "the scales do not match the table");
  if (node.input(0).dtype == DataType::kUInt8) stored.back() = bytes_of(table.type.dtype, stored.back()).count();
  node.require(!node.has_input(3) || node.shape(3) == stored, "the zero points do not match the scales");
  Shape shape = table.type.shape;
  shape.insert(shape.erase(shape.begin() + table.gather_axis), node.shape(1).begin(), node.shape(1).end());
  return {{node.input(2).dtype, shape}};
}

// Only the rows that are picked are read.
OpCost packed_gather_cost(const Node& node) {
  const std::int64_t picked = node.output().elements();
  return {.flops = Flops{2 * picked},
          .bytes = node.input(1).bytes() + bytes_of(packed_table_of(node).type.dtype, picked) + node.output().bytes()};
}

const OpFamily kPackedOps(
    "packed weights",
    {
        packed_product({.name = "MatMulNBits",
                        .attributes = {"accuracy_level", "bits"},
                        .max_inputs = 6,
                        .infer = infer_matmul_n_bits}),
        packed_product({.name = "MatMulBnb4",
                        .attributes = {"quant_type", "training_mode", "transB"},
                        .max_inputs = 3,
                        .infer = infer_matmul_bnb4}),
        {.name = "GatherBlockQuantized",
         .domain = kOnnxRuntimeDomain,
         .attributes = {"bits", "block_size", "gather_axis", "quantize_axis"},
         .min_inputs = 3,
         .max_inputs = 4,
         .traits = kNeverFolded,
         .roles = {.indices = {1}, .scales = {2, 3}, .parameters = {0}},
         .infer = infer_packed_gather,
         .cost = packed_gather_cost,
         .space = [](const Node& node) { return gathering_space(node, {0, 1, 2, 3}); },
         .index_limit = [](const Node& node) { return node.shape(0)[packed_table_of(node).gather_axis]; },
         .packed_parameters =
             [](const Node& node, std::size_t input) {
               return input == 0 ? std::optional(packed_table_of(node).type.elements()) : std::nullopt;
             }},
    });

}  // namespace
}  // namespace tilecheck
