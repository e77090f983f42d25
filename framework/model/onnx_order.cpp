#include "model/onnx_order.h"

#include <tilecheck/error.h>

#include <algorithm>

#include "core/name_table.h"
#include "core/text.h"

namespace tilecheck {
namespace {

struct Visit {
  int node;
  NameList waiting;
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

NameList Dependencies::names_read(const onnx::NodeProto& node) {
  NameList names(node.input().begin(), node.input().end());
  for (const auto& attribute : node.attribute())
    if (attribute.has_g()) std::ranges::copy(free_names(attribute.g()), std::back_inserter(names));
  return names;
}

const NameList& Dependencies::free_names(const onnx::GraphProto& graph) {
  if (const auto found = free_names_.find(&graph); found != free_names_.end()) return found->second;
  NameViews known;
  known.reserve(graph.node_size() + graph.input_size() + graph.initializer_size() + 1);
  known.add("");
  for (const auto& input : graph.input()) known.add(input.name());
  for (const auto& weight : graph.initializer()) known.add(weight.name());
  for (const auto& weight : graph.sparse_initializer()) known.add(weight.values().name());
  for (const auto& node : graph.node())
    for (const std::string& output : node.output()) known.add(output);
  NameList names;
  const auto add = [&](std::string_view name) {
    if (known.add(name).second) names.push_back(name);
  };
  for (const auto& node : graph.node()) std::ranges::for_each(names_read(node), add);
  for (const auto& output : graph.output()) add(output.name());
  return free_names_[&graph] = std::move(names);
}

std::vector<const onnx::NodeProto*> Dependencies::sorted(const NodeProtos& nodes, const std::string& path,
                                                         bool& reordered) {
  NameTable<int> producers;
  producers.reserve(nodes.size());
  NameList from_outside;  // Or from a later node.
  for (int i = 0; i < nodes.size(); ++i) {
    for (const std::string_view name : names_read(nodes[i]))
      if (!producers.contains(name)) from_outside.push_back(name);
    for (const std::string& output : nodes[i].output())
      if (!output.empty() && !producers.add(output, i).second)
        throw InputError({.what = str_cat("two ops", path, " make the tensor ", quote(output)),
                          .fix = "give each result its own name"});
  }
  if (std::ranges::none_of(from_outside, [&](std::string_view name) { return producers.contains(name); }))
    return {nodes.pointer_begin(), nodes.pointer_end()};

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
        const auto* producer = producers.find(visit.waiting.back());
        visit.waiting.pop_back();
        if (producer != nullptr) open(producer->value);
      }
    }
  }
  return order;
}

}  // namespace tilecheck
