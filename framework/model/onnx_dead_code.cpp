#include "model/onnx_dead_code.h"

#include <algorithm>
#include <unordered_set>

#include "core/name_table.h"
#include "model/onnx_order.h"

namespace tilecheck {
namespace {

using NeededNames = std::unordered_set<std::string>;

template <class Message, class Predicate>
int erase_where(google::protobuf::RepeatedPtrField<Message>& list, Predicate is_dead) {
  int kept = 0;
  for (int i = 0; i < list.size(); ++i)
    if (!is_dead(list[i])) list.SwapElements(kept++, i);
  const int erased = list.size() - kept;
  list.DeleteSubrange(kept, erased);
  return erased;
}

NeededNames names_behind(const NodeProtos& nodes, NameList pending) {
  NameTable<const onnx::NodeProto*> producers;
  for (const onnx::NodeProto& node : nodes)
    for (const std::string& output : node.output()) producers.add(output, &node);
  Dependencies dependencies;
  NeededNames needed;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (name.empty() || !needed.emplace(name).second || !producers.contains(name)) continue;
    std::ranges::copy(dependencies.names_read(*producers[name]), std::back_inserter(pending));
  }
  return needed;
}

class DeadCodeRemover {
 public:
  int removed = 0;

  void prune(onnx::GraphProto& graph, NameList roots) {
    for (const auto& output : graph.output()) roots.push_back(output.name());
    NeededNames needed = prune(*graph.mutable_node(), std::move(roots));
    for (const auto& input : graph.input())
      needed.insert(input.name());  // Without its weight, it would have to be fed.
    removed +=
        erase_where(*graph.mutable_initializer(), [&](const auto& weight) { return !needed.contains(weight.name()); });
  }

  // Bodies come first, since what only their dead nodes read is dead too.
  NeededNames prune(NodeProtos& nodes, NameList roots) {
    for (onnx::NodeProto& node : nodes)
      for (onnx::AttributeProto& attribute : *node.mutable_attribute())
        if (attribute.has_g()) prune(*attribute.mutable_g(), {});
    NeededNames needed = names_behind(nodes, std::move(roots));
    removed += erase_where(nodes, [&](const onnx::NodeProto& node) {
      return std::ranges::none_of(node.output(), [&](const std::string& name) { return needed.contains(name); });
    });
    return needed;
  }
};

}  // namespace

int remove_dead_nodes(onnx::ModelProto& model, const std::vector<std::string>& also_needed) {
  DeadCodeRemover remover;
  remover.prune(*model.mutable_graph(), {also_needed.begin(), also_needed.end()});
  for (onnx::FunctionProto& function : *model.mutable_functions())
    remover.prune(*function.mutable_node(), {function.output().begin(), function.output().end()});
  return remover.removed;
}

}  // namespace tilecheck
