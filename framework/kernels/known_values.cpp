#include "kernels/known_values.h"

#include <algorithm>

#include "graph/bounds.h"
#include "kernels/execute.h"

namespace tilecheck {
namespace {

// Recipes are evaluated by recursion, so a longer chain is cut.
constexpr int kDeepestRecipe = 200;
constexpr std::int64_t kMostElementsComputedEagerly = 1 << 16;
// Only what can go into a shape, or into a list of pads, is followed to its value at the bounds.
constexpr std::int64_t kMostElementsAtBound = std::int64_t{2} * kMaxRank;

// One for each output. `detached` has a constant for each input that it reads.
std::vector<ConstantPtr> recipes_of(const std::shared_ptr<const DetachedNode>& detached) {
  const Node& node = detached->node();
  std::vector<ConstantPtr> from, recipes;
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (reads_input(node, i)) from.push_back(node.inputs[i]->constant);
  for (std::size_t i = 0; i < node.outputs.size(); ++i)
    recipes.push_back(
        derive_constant(node.output(i), from, [detached, i] { return evaluate_now(detached->node())[i]; }));
  return recipes;
}

void derive_constants(Node& node) {
  std::vector<ConstantPtr> recipes = recipes_of(std::make_shared<const DetachedNode>(node));
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    ConstantPtr& constant = node.outputs[i]->constant = std::move(recipes[i]);
    if (constant->depth() <= kDeepestRecipe) continue;
    const bool cheap = !constant->needs_files() && node.output(i).elements() <= kMostElementsComputedEagerly;
    constant = cheap ? make_constant(constant->get()) : nullptr;
  }
}

void derive_values_at_bound(Node& node) {
  if (node.output().elements() > kMostElementsAtBound) return;
  const auto detached = std::make_shared<DetachedNode>(node);
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (node.has_input(i) && node.inputs[i]->at_bound) detached->node().inputs[i]->constant = node.inputs[i]->at_bound;
  const std::vector<ConstantPtr> recipes = recipes_of(detached);
  for (std::size_t i = 0; i < recipes.size(); ++i)
    if (recipes[i]->depth() <= kDeepestRecipe) node.outputs[i]->at_bound = recipes[i];
}

ConstantPtr greatest_values(const Node& node) {
  const auto bound = static_cast<double>(node.integer(kBoundAttribute));
  const TensorType& type = node.output();
  return derive_constant(type, {}, [=] { return Array::filled(type.dtype, type.shape, bound).to_tensor(type.dtype); });
}

}  // namespace

void derive_known_values(Node& node) {
  if (!node.understood() || is(node, kNeverFolded) || is(node, kRandom)) return;
  if (bounds_its_values(node)) {
    node.outputs[0]->at_bound = greatest_values(node);
    return;
  }
  bool reads_only_constants = true;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (!reads_input(node, i)) continue;
    if (!is_known(node, i)) return;
    reads_only_constants = reads_only_constants && node.inputs[i]->constant;
  }
  if (is_sized_by_data(node)) return;
  if (reads_only_constants && !is_sized_at_run(node)) return derive_constants(node);
  derive_values_at_bound(node);
}

std::vector<Tensor> evaluate_now(const Node& node) {
  NodeState state;
  std::vector<Tensor> results;
  for (const Array& array : execute(node, std::vector<Array>(node.inputs.size()), state))
    results.push_back(array.to_tensor(node.output(results.size()).dtype));
  return results;
}

}  // namespace tilecheck
