#include "kernels/attention_group.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "graph/bounds.h"
#include "graph/ops/normalise.h"

namespace tilecheck {
namespace {

// A band of this many scores stays in the second-level cache, beside one head's keys and values.
constexpr std::int64_t kScoresInBand = 32768;
// Fewer would not pay for reading all the keys again.
constexpr std::int64_t kLeastRowsInBand = 48;
constexpr std::size_t kMostNodesInGroup = 32;

using Members = std::vector<const Node*>;

bool has_fixed_matrices(const Node& node) {
  return node.understood() && !node.def->custom_kernel && node.outputs.size() == 1 && node.output().rank() >= 2 &&
         node.output().elements() > 0 && !has_bounded_work(node) && !is_sized_at_run(node);
}

std::int64_t rows_of(const TensorType& type) { return type.elements() / type.shape.back(); }
std::int64_t rows_in_matrix(const Node& node) { return node.output().shape.end()[-2]; }

bool is_softmax_of_rows(const Node& node) {
  return node.def->kernel == "Softmax" && softmax_dims(node).begin == node.input(0).rank() - 1;
}

// An op may line an operand up with an axis of its own choosing: BatchNormalization does so with vectors, and others
// if an attribute says so.
bool broadcasts_from_the_right(const Node& node, std::size_t input) {
  if (!node.has_input(input) || node.input(input).elements() == 1) return true;
  const Shape &shape = node.shape(input), &result = node.output().shape;
  return shape == result || (shape.size() >= 2 && node.attributes.empty());
}

// Whether each row of the node's result needs only the same row of this input.
bool goes_row_by_row(const Use& use) {
  const Node& node = *use.node;
  if (!has_fixed_matrices(node) || rows_of(node.input(use.input)) != rows_of(node.output())) return false;
  if (is_matmul(node)) return use.input == 0;
  if (node.input(use.input).elements() != node.output().elements()) return false;
  if (is(node, kKeepsOrder) || is_softmax_of_rows(node)) return use.input == 0;
  for (std::size_t i = 0; i < node.inputs.size() && is(node, kElementwise); ++i)
    if (!broadcasts_from_the_right(node, i)) return false;
  return is(node, kElementwise);
}

// All that reads the scores, as far as the next products. Empty unless that is attention.
Members readers_of_scores(const Node& first) {
  Members members{&first};
  for (std::size_t next = 0; next < members.size(); ++next) {
    if (next > 0 && is_matmul(*members[next])) continue;
    const Value& scores = *members[next]->outputs[0];
    if (scores.is_output() || scores.users.empty()) return {};
    for (const Use& use : scores.users) {
      if (!goes_row_by_row(use) || members.size() == kMostNodesInGroup) return {};
      if (std::ranges::find(members, use.node) == members.end()) members.push_back(use.node);
    }
  }
  const auto products = std::ranges::count_if(members, [](const Node* node) { return is_matmul(*node); });
  const bool has_softmax = std::ranges::any_of(members, [](const Node* node) { return is_softmax_of_rows(*node); });
  return products == 2 && has_softmax ? members : Members{};
}

std::int64_t bands_in(std::int64_t rows, std::int64_t keys) {
  return rows / std::max(kLeastRowsInBand, kScoresInBand / keys);
}

}  // namespace

bool is_matmul(const Node& node) {
  return node.def->kernel == "MatMul" && node.input(0).rank() >= 2 && node.input(1).rank() >= 2;
}

std::vector<AttentionGroup> find_attention(const Graph& graph) {
  std::vector<AttentionGroup> groups;
  std::unordered_map<const Node*, std::size_t> group_of;
  const auto is_taken = [&](const Node* node) { return group_of.contains(node); };
  for (const Node& node : graph.nodes()) {
    if (is_taken(&node)) groups[group_of.at(&node)].nodes.push_back(&node);
    if (is_taken(&node) || !has_fixed_matrices(node) || !is_matmul(node)) continue;
    const Members members = readers_of_scores(node);
    std::int64_t rows = 0;
    for (const Node* member : members) rows = std::gcd(rows, rows_in_matrix(*member));
    const std::int64_t bands = bands_in(rows, node.output().shape.back());
    if (bands < 2 || std::ranges::any_of(members, is_taken)) continue;
    for (const Node* member : members) group_of[member] = groups.size();
    groups.push_back({.nodes = {&node}, .rows_in_run = rows, .rows_in_band = (rows + bands - 1) / bands});
  }
  return groups;
}

}  // namespace tilecheck
