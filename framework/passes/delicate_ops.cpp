#include "passes/delicate_ops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "graph/op_def.h"
#include "graph/pattern.h"

namespace tilecheck {
namespace {

using NodeSet = std::unordered_set<const Node*>;

void add_angles(Graph& graph, NodeSet& delicate) {
  static const Pattern kWave("Sin|Cos");
  std::vector<const Node*> pending;
  for (Node& node : graph.nodes())
    if (match(kWave, node)) pending.push_back(&node);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    // An outer product of positions and frequencies is part of an angle; a real layer is where the search ends.
    if (node == nullptr || !node->understood() || cost_of(*node).macs > node->output().elements() ||
        !delicate.insert(node).second)
      continue;
    for (const Value* input : node->inputs)
      if (input != nullptr && is_floating(input->type.dtype)) pending.push_back(input->producer);
  }
}

std::optional<double> exponent_of(const Node& node) {
  return node.understood() && node.def->exponent ? node.def->exponent(node) : std::nullopt;
}

bool takes_root(const Node& node) {
  const auto exponent = exponent_of(node);
  return exponent && std::abs(*exponent) < 1;
}

// Whether a very large input gives a very large result, of about the same scale.
bool passes_scale_on(const Node& node) {
  const bool simple = is(node, kElementwise) || is(node, kView) || is(node, kRearranges) || is(node, kReduces);
  return node.understood() && simple && !is(node, kLimitsRange) && !takes_root(node) &&
         is_floating(node.output().dtype);
}

const Value* behind_views(const Value* value) {
  const auto only_views = [](const Node* node) {
    return node != nullptr && node->understood() &&
           (is(*node, kKeepsOrder) || is(*node, kCasts) || node->def->permutation);
  };
  while (only_views(value->producer)) value = value->producer->inputs[0];
  return value;
}

// x * x, x to a power, or the product of x with a view of itself.
bool squares(Node& node) {
  static const Pattern kProduct("Mul");
  if (!node.understood()) return false;
  if (exponent_of(node).value_or(0) > 1) return true;
  const bool multiplies =
      node.inputs.size() == 2 && node.bodies.empty() && (is(node, kMultiplies) || match(kProduct, node));
  return multiplies && node.has_input(0) && node.has_input(1) &&
         behind_views(node.inputs[0]) == behind_views(node.inputs[1]);
}

// The one input that is not a constant, if there is just one.
const Value* only_variable(const Node& node) {
  const auto varies = [](const Value* input) { return input != nullptr && !input->constant; };
  return std::ranges::count_if(node.inputs, varies) == 1 ? *std::ranges::find_if(node.inputs, varies) : nullptr;
}

// A variance is spelled in many ways, so this follows values and not patterns. A value is "squared" from the op that
// squares it until a root brings it back. Ops on squared values are delicate if they lead to a sum or a root, or only
// go on from a sum. So is a mean that is then squared: in E[x*x] - E[x]^2 the two terms nearly cancel.
class SquareFinder {
 public:
  explicit SquareFinder(Graph& graph) {
    for (Node& node : graph.nodes()) follow_forward(node);
    for (const Node& node : std::views::reverse(graph.nodes())) follow_back(node);
  }

  NodeSet delicate;

 private:
  static bool reads_from(const Node& node, const NodeSet& producers) {
    return std::ranges::any_of(
        node.inputs, [&](const Value* input) { return input != nullptr && producers.contains(input->producer); });
  }

  bool reads_only_sums(const Node& node) const {
    return std::ranges::all_of(node.inputs, [&](const Value* input) {
      return input == nullptr || input->constant || summed_.contains(input->producer);
    });
  }

  void follow_forward(Node& node) {
    const Value* variable = only_variable(node);
    if (passes_scale_on(node) && (is(node, kReduces) || (variable != nullptr && means_.contains(variable->producer))))
      means_.insert(&node);
    if (squares(node)) {
      squaring_.insert(&node);
      squared_.insert(&node);
      if (is(node, kReduces) || reads_from(node, means_)) summed_.insert(&node);
    } else if (reads_from(node, squared_) && passes_scale_on(node)) {
      squared_.insert(&node);
      if (is(node, kReduces) || reads_only_sums(node)) summed_.insert(&node);
    }
  }

  void follow_back(const Node& node) {
    const bool ends_squares = (takes_root(node) || is(node, kLimitsRange)) && reads_from(node, summed_);
    const bool is_root_of_squares = takes_root(node) && reads_from(node, squared_);
    if (summed_.contains(&node) || ends_squares || is_root_of_squares) delicate.insert(&node);
    if (!delicate.contains(&node)) return;
    for (const Value* input : node.inputs) {
      const Node* producer = input != nullptr ? input->producer : nullptr;
      const bool in_mean = squaring_.contains(&node) || (!squared_.contains(&node) && !is(node, kReduces));
      const bool continues = !squaring_.contains(&node) && squared_.contains(producer);
      if (continues || (in_mean && means_.contains(producer))) delicate.insert(producer);
    }
  }

  NodeSet squaring_, squared_, summed_, means_;
};

// A sum of any products under a root, such as that of x and x less its mean.
void add_sums_under_roots(Graph& graph, NodeSet& delicate) {
  static const std::array kNorms{Pattern("Sqrt(Add|Max|Clip(ReduceMean|ReduceSum(Pow|Mul, ...), ...))"),
                                 Pattern("Sqrt(ReduceMean|ReduceSum(Pow|Mul, ...))")};
  for (Node& node : graph.nodes())
    for (const Pattern& norm : kNorms)
      if (const auto found = match(norm, node)) delicate.insert(found->nodes.begin(), found->nodes.end());
}

}  // namespace

NodeSet delicate_ops(Graph& graph) {
  NodeSet delicate;
  add_angles(graph, delicate);
  add_sums_under_roots(graph, delicate);
  delicate.merge(SquareFinder(graph).delicate);
  return delicate;
}

}  // namespace tilecheck
