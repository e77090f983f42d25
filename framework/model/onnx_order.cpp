// What nodes depend on, and an order that respects it.
#include <algorithm>
#include <unordered_set>

#include "core/text.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

std::vector<std::string> names_read(const onnx::NodeProto& node) {
  std::vector<std::string> names(node.input().begin(), node.input().end());
  for (const auto& attribute : node.attribute())
    if (attribute.has_g()) add_free_names(attribute.g(), names);
  return names;
}

struct Visit {
  int node;
  std::vector<std::string> waiting;
};

[[noreturn]] void fail_cycle(const NodeProtos& nodes, const std::vector<Visit>& stack, int first,
                             const std::string& path) {
  std::vector<std::string> names;
  for (auto visit = std::ranges::find(stack, first, &Visit::node); visit != stack.end(); ++visit) {
    const onnx::NodeProto& node = nodes[visit->node];
    names.push_back(quote(node.name().empty() ? node.op_type() : node.name()));
  }
  names.push_back(names.front());
  throw InputError(
      {.what = str_cat("the graph", path, " has a cycle: ", join(names, " reads ")), .fix = "export the model again"});
}

}  // namespace

void add_free_names(const onnx::GraphProto& graph, std::vector<std::string>& names) {
  std::unordered_set<std::string> known(names.begin(), names.end());
  known.insert("");
  for (const auto& input : graph.input()) known.insert(input.name());
  for (const auto& weight : graph.initializer()) known.insert(weight.name());
  for (const auto& weight : graph.sparse_initializer()) known.insert(weight.values().name());
  for (const auto& node : graph.node()) known.insert(node.output().begin(), node.output().end());
  const auto add = [&](const std::string& name) {
    if (known.insert(name).second) names.push_back(name);
  };
  for (const auto& node : graph.node()) std::ranges::for_each(names_read(node), add);
  for (const auto& output : graph.output()) add(output.name());
}

std::vector<const onnx::NodeProto*> sort_nodes(const NodeProtos& nodes, const std::string& path, bool& reordered) {
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<std::string_view, int> producers(nodes.size(), &arena);
  for (int i = 0; i < nodes.size(); ++i)
    for (const std::string& output : nodes[i].output())
      if (!output.empty() && !producers.emplace(output, i).second)
        throw InputError({.what = str_cat("two ops", path, " make the tensor ", quote(output)),
                          .fix = "give each result its own name"});

  enum class Mark : std::uint8_t { kNew, kOpen, kDone };
  std::vector<Mark> marks(nodes.size());
  std::vector<const onnx::NodeProto*> order;
  std::vector<Visit> stack;
  const auto open = [&](int node) {
    if (marks[node] == Mark::kOpen) fail_cycle(nodes, stack, node, path);
    if (marks[node] == Mark::kDone) return;
    reordered = reordered || !stack.empty();
    marks[node] = Mark::kOpen;
    stack.push_back({node, names_read(nodes[node])});
  };
  for (int root = 0; root < nodes.size(); ++root) {
    for (open(root); !stack.empty();) {
      if (Visit& visit = stack.back(); visit.waiting.empty()) {
        marks[visit.node] = Mark::kDone;
        order.push_back(&nodes[visit.node]);
        stack.pop_back();
      } else {
        const auto producer = producers.find(visit.waiting.back());
        visit.waiting.pop_back();
        if (producer != producers.end()) open(producer->second);
      }
    }
  }
  return order;
}

}  // namespace tilecheck
