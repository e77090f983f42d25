#include "graph/ops/matrix.h"

#include <algorithm>

#include "core/elements.h"
#include "core/text.h"
#include "core/work.h"

namespace tilecheck {

Contraction matmul_contraction(const Node& node, std::size_t right) {
  const Shape &a = node.shape(0), &b = node.shape(right);
  node.require(!a.empty() && !b.empty(), "the operands cannot be scalars");
  node.require(a.back() == (b.size() == 1 ? b[0] : b[b.size() - 2]), "the inner dimensions differ");
  const auto batch_of = [](const Shape& shape) {
    return Shape(shape.begin(), shape.end() - std::min<std::ptrdiff_t>(2, std::ssize(shape)));
  };
  Contraction result{.extents = broadcast_shapes(node, batch_of(a), batch_of(b)), .operands = {{}, {}}};
  const int batch = static_cast<int>(result.extents.size());
  for (int i = batch - static_cast<int>(batch_of(a).size()); i < batch; ++i) result.operands[0].push_back(i);
  for (int i = batch - static_cast<int>(batch_of(b).size()); i < batch; ++i) result.operands[1].push_back(i);
  if (a.size() > 1) {
    result.operands[0].push_back(batch);
    result.extents.push_back(a[a.size() - 2]);
  }
  if (b.size() > 1) result.extents.push_back(b.back());
  result.output_rank = static_cast<int>(result.extents.size());
  result.extents.push_back(a.back());
  for (auto& labels : result.operands) labels.push_back(result.output_rank);
  if (b.size() > 1) result.operands[1].push_back(result.output_rank - 1);
  return result;
}

Contraction gemm_contraction(const Node& node) {
  const Shape &a = node.shape(0), &b = node.shape(1);
  node.require(a.size() == 2 && b.size() == 2, "the operands must be matrices");
  const bool turn_a = node.integer("transA", 0) != 0, turn_b = node.integer("transB", 0) != 0;
  node.require(a[turn_a ? 0 : 1] == b[turn_b ? 1 : 0], "the inner dimensions differ");
  return {{a[turn_a ? 1 : 0], b[turn_b ? 0 : 1], a[turn_a ? 0 : 1]},
          2,
          {turn_a ? std::vector{2, 0} : std::vector{0, 2}, turn_b ? std::vector{1, 2} : std::vector{2, 1}}};
}

namespace {

// One character for each dimension: a letter, or for the dimensions of "...", their distance from its end.
std::string expand_term(const Node& node, std::string_view term, std::size_t dots) {
  std::string labels;
  for (std::size_t i = dots; i > 0; --i) labels += static_cast<char>(i);
  const std::size_t at = term.find("...");
  const std::string letters =
      at == std::string_view::npos ? std::string(term) : str_cat(term.substr(0, at), term.substr(at + 3));
  if (!std::ranges::all_of(letters, [](unsigned char c) { return c < 128 && std::isalpha(c) != 0; }))
    node.fail("the equation has the malformed term " + quote(term));
  return at == std::string_view::npos ? letters : str_cat(term.substr(0, at), labels, term.substr(at + 3));
}

}  // namespace

Contraction einsum_contraction(const Node& node) {
  const std::string equation = replace_all(node.text("equation"), " ", "");
  const std::size_t arrow = equation.find("->");
  const std::vector<std::string_view> texts = split(std::string_view(equation).substr(0, arrow), ',');
  node.require(texts.size() == node.inputs.size(), "the equation must have one term for each input");
  std::vector<std::string> terms;
  std::size_t most_dots = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::size_t letters = expand_term(node, texts[i], 0).size(), rank = node.shape(i).size();
    terms.push_back(expand_term(node, texts[i], rank - std::min(rank, letters)));
    node.require(terms[i].size() == rank, "a term of the equation does not match its input's rank");
    most_dots = std::max(most_dots, rank - letters);
  }
  std::string all = join(terms, ""), output = "...";
  std::ranges::sort(all);
  for (const char label : all)
    if (label >= 'A' && std::ranges::count(all, label) == 1) output += label;
  std::string order = expand_term(node, arrow == std::string::npos ? output : equation.substr(arrow + 2), most_dots);
  for (const char label : order)
    node.require(std::ranges::count(order, label) == 1 && all.find(label) != std::string::npos,
                 "the equation's output has a repeated or unknown letter");

  Contraction result{.output_rank = static_cast<int>(order.size())};
  for (const char label : all)
    if (order.find(label) == std::string::npos) order += label;
  result.extents.assign(order.size(), 1);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    std::vector<int>& labels = result.operands.emplace_back();
    for (std::size_t dim = 0; dim < terms[i].size(); ++dim) {
      std::int64_t& extent = result.extents[labels.emplace_back(static_cast<int>(order.find(terms[i][dim])))];
      extent = broadcast_shapes(node, {extent}, {node.shape(i)[dim]})[0];
    }
  }
  return result;
}

namespace {

using ContractionOf = std::function<Contraction(const Node&)>;

IterationSpace contraction_space(const Node& node, const Contraction& contraction, int right) {
  IterationSpace space = aligned_space(node);
  for (std::size_t i = contraction.output_rank; i < contraction.extents.size(); ++i)
    space.axes.push_back({contraction.extents[i], AxisKind::kReduced});
  for (std::size_t operand = 0; operand < contraction.operands.size(); ++operand) {
    const std::size_t input = operand == 1 ? right : operand;
    std::vector<int> axes = contraction.operands[operand];
    for (std::size_t dim = 0; dim < axes.size(); ++dim)
      if (node.shape(input)[dim] != contraction.extents[axes[dim]]) axes[dim] = -1;
    space.inputs[input] = follow(axes);
  }
  if (contraction.operands.size() == 2) space.product = {.right = right};
  return space;
}

// M is every dimension that the left operand alone has, N likewise for the right, and batch those of both.
Parameters contraction_sizes(const Node& node, const Contraction& contraction, int right) {
  if (contraction.operands.size() != 2) return {{"equation", node.text("equation")}};
  const IterationSpace space = contraction_space(node, contraction, right);
  std::map<std::string, std::int64_t> sizes{{"M", 1}, {"N", 1}, {"K", 1}, {"groups", 1}};
  for (int axis = 0; axis < std::ssize(space.axes); ++axis) {
    const auto in = [&](int input) { return std::ranges::count(space.inputs[input].dims, axis, &DimAccess::axis) > 0; };
    sizes[axis >= contraction.output_rank ? "K"
          : !in(right)                    ? "M"
          : !in(0)                        ? "N"
                                          : "groups"] *= space.axes[axis].extent;
  }
  Parameters parameters;
  for (const auto& [name, size] : sizes) parameters[name] = str_cat(size);
  return parameters;
}

// Operands are multiplied from left to right, and a label is summed over once no later operand has it.
std::int64_t contraction_macs(const Contraction& contraction) {
  if (contraction.operands.size() == 2) return product(contraction.extents);
  std::int64_t macs = 0;
  for (std::size_t step = 1; step < contraction.operands.size(); ++step) {
    const auto has = [](int label) {
      return [label](const std::vector<int>& operand) { return std::ranges::count(operand, label) > 0; };
    };
    const std::span operands(contraction.operands);
    Shape extents;
    for (int label = 0; label < std::ssize(contraction.extents); ++label) {
      const bool still_needed =
          label < contraction.output_rank || step == 1 || std::ranges::any_of(operands.subspan(step), has(label));
      if (still_needed && std::ranges::any_of(operands.first(step + 1), has(label)))
        extents.push_back(contraction.extents[label]);
    }
    macs += std::min(product(extents), INT64_MAX - macs);
  }
  return macs;
}

OpDef product_op(OpDef def, const ContractionOf& contraction_of, int right = 1) {
  def.traits |= kMultiplies;
  def.cost = [=](const Node& node) {
    const Contraction contraction = contraction_of(node);
    return contraction.operands.size() > 1 ? cost_of_macs(contraction_macs(contraction))
                                           : OpCost{.flops = Flops{product(contraction.extents)}};
  };
  def.space = [=](const Node& node) { return contraction_space(node, contraction_of(node), right); };
  def.sizes = [=](const Node& node) { return contraction_sizes(node, contraction_of(node), right); };
  return def;
}

// The third input is a bias: Gemm's own, or one that was fused into a MatMul.
Types infer_with_bias(const Node& node, const Contraction& contraction) {
  require_same_dtype(node, {0, 1, 2});
  require_broadcasts_to(node, 2, contraction.output_shape());
  return {{node.input(0).dtype, contraction.output_shape()}};
}

Types infer_einsum(const Node& node) {
  for (int i = 1; i < std::ssize(node.inputs); ++i) require_same_dtype(node, {0, i});
  return {{node.input(0).dtype, einsum_contraction(node).output_shape()}};
}

Shape quantised_shape(const Node& node, int right, const std::vector<int>& scalars, const std::vector<int>& by_column) {
  for (const int i : scalars)
    node.require_supported(!node.has_input(i) || node.input(i).elements() == 1,
                           "scales and zero points of data must be scalars");
  for (const int i : by_column)
    node.require_supported(!node.has_input(i) || node.input(i).rank() <= 1,
                           "scales and zero points of weights must be scalars or rows");
  for (const int i : by_column) require_broadcasts_to(node, i, node.shape(right));
  node.require_supported(node.input(0).rank() >= 2 && node.input(right).rank() >= 2, "the operands must be matrices");
  return matmul_contraction(node, right).output_shape();
}

Types infer_determinant(const Node& node) {
  require_floating(node);
  const Shape& shape = node.shape(0);
  node.require(shape.size() >= 2 && shape.back() == shape[shape.size() - 2], "needs square matrices");
  return {{node.input(0).dtype, {shape.begin(), shape.end() - 2}}};
}

// Gaussian elimination takes 2/3 n^3.
OpCost determinant_cost(const Node& node) {
  return {.flops = Flops{work::times(node.input(0).elements(), node.shape(0).back()) / 3 * 2}};
}

Contraction plain_matmul(const Node& node) { return matmul_contraction(node); }

const OpFamily kMatrixOps(
    "matrix",
    {
        product_op({.name = "MatMul",
                    .min_inputs = 2,
                    .max_inputs = 3,
                    .traits = kTakesActivation,
                    .roles = {.fused = {2}},
                    .bias_axis = -1,
                    .infer = [](const Node& node) { return infer_with_bias(node, matmul_contraction(node)); }},
                   plain_matmul),
        product_op({.name = "Gemm",
                    .attributes = {"alpha", "beta", "broadcast", "transA", "transB"},
                    .min_inputs = 2,
                    .max_inputs = 3,
                    .traits = kTakesActivation,
                    .infer =
                        [](const Node& node) {
                          require_floating(node);
                          return infer_with_bias(node, gemm_contraction(node));
                        }},
                   gemm_contraction),
        product_op({.name = "Einsum", .attributes = {"equation"}, .max_inputs = kAnyNumber, .infer = infer_einsum},
                   einsum_contraction),
        product_op({.name = "MatMulInteger",
                    .min_inputs = 2,
                    .max_inputs = 4,
                    .roles = {.scales = {2, 3}},
                    .infer =
                        [](const Node& node) { return Types{{DataType::kInt32, quantised_shape(node, 1, {2}, {3})}}; }},
                   plain_matmul),
        product_op(
            {.name = "QLinearMatMul",
             .min_inputs = 8,
             .max_inputs = 8,
             .traits = kKeepsPrecision,
             .roles = {.scales = {1, 2, 4, 5, 6, 7}},
             .infer =
                 [](const Node& node) {
                   require_integers(node, 7);
                   return Types{{node.input(7).dtype, quantised_shape(node, 3, {1, 2, 6, 7}, {4, 5})}};
                 }},
            [](const Node& node) { return matmul_contraction(node, 3); }, 3),
        {.name = "Det", .infer = infer_determinant, .cost = determinant_cost, .space = shared_space},
    });

}  // namespace
}  // namespace tilecheck
