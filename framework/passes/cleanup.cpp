// Passes that remove work: dead code, constants and repeats.
#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "passes/passes.h"

namespace tilecheck {
namespace {

// A folded constant is live for the whole run, so one that is much larger than what it is made from stays an op.
constexpr Bytes kMostGrowthByFolding = 1_MiB;
constexpr std::int64_t kMostElementsCompared = 16;

bool grows_too_much(const Node& node) {
  Bytes growth;
  bool reads = false;
  for (const Value* output : node.outputs) growth += output->type.bytes();
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (!reads_input(node, i)) continue;
    reads = true;
    growth -= node.input(i).bytes() * 2;  // Widening a weight is no growth.
  }
  return reads && growth > kMostGrowthByFolding;
}

// Whether a weight would be held beside what is folded from it: some op reads it as it is, or several would copy it.
bool is_tied(const Value& value) {
  std::int64_t copied = 0;
  for (const Use& use : value.users) {
    if (!reads_input(*use.node, use.input)) continue;
    if (!use.node->outputs[0]->constant) return true;
    for (const Value* output : use.node->outputs) copied += std::min(output->type.elements(), value.type.elements());
  }
  if (copied > value.type.elements()) return true;
  return value.producer != nullptr && is(*value.producer, kView) && is_tied(*value.producer->inputs[0]);
}

// As a language model's head would, which transposes the table of embeddings.
bool copies_tied_weight(const Node& node) {
  const Bytes least = is(node, kView) ? kLeastTiedView : kMostGrowthByFolding;
  if (node.output().bytes() <= least) return false;
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (reads_input(node, i) && node.input(i).bytes() > least && is_tied(*node.inputs[i])) return true;
  return false;
}

// It reads nothing that the model's inputs decide.
bool is_op_on_weights(const Node& node) {
  return (is(node, kDequantises) || is(node, kView)) &&
         std::ranges::all_of(node.inputs, [](const Value* input) { return input == nullptr || input->is_weight(); });
}

void append_bytes(std::string& key, const Tensor& tensor) {
  key += to_string(tensor.type());
  key.append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
}

// Equal for two nodes that compute the same. Small weights are compared by value, since each use has its own.
std::string signature(const Node& node) {
  std::string key = str_cat(node.type, '\0', node.opset, '\0', node.outputs.size());
  for (const Value* input : node.inputs) {
    key += '\0';
    if (input != nullptr && input->is_weight() && !input->constant->needs_files() &&
        input->type.elements() <= kMostElementsCompared) {
      append_bytes(key, input->constant->get());
    } else {
      key += input == nullptr ? "-" : std::to_string(input->id);
    }
  }
  for (const auto& [name, attribute] : node.attributes) {
    key += str_cat('\0', name, '=', attribute_text(attribute));
    if (const Tensor* tensor = std::get_if<Tensor>(&attribute)) append_bytes(key, *tensor);
  }
  return key;
}

}  // namespace

Changes remove_dead_code(Graph& graph) {
  Changes changes;
  for (auto after = graph.nodes().end(); after != graph.nodes().begin();) {
    Node& node = *std::prev(after);
    if (!std::ranges::all_of(node.outputs, &Value::is_unused)) {
      --after;
      continue;
    }
    changes.push_back("removed " + node.describe());
    graph.remove(node);
  }
  return changes;
}

Changes fold_constants(Graph& graph) {
  Changes changes;
  for_each_node(graph, [&](Node& node) {
    if (!std::ranges::all_of(node.outputs, [](const Value* output) { return output->constant != nullptr; }) ||
        grows_too_much(node) || copies_tied_weight(node))
      return;
    changes.push_back("folded " + node.describe());
    const std::vector<Value*> inputs = node.inputs;
    graph.remove(node);
    for (Value* input : inputs)
      if (input != nullptr) graph.remove_if_unused(*input);
  });
  return changes;
}

Changes delay_ops_on_weights(Graph& graph) {
  if (!graph.may_hold([](const OpDef& def) { return def.is(kDequantises) || def.is(kView); })) return {};
  Changes changes;
  std::unordered_map<const Node*, std::size_t> waiting;  // With how many ops had run before each.
  std::size_t ops_run = 0;
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    const Node& node = *next++;
    if (is_op_on_weights(node) && node.understood()) {
      waiting[&node] = ops_run;
      continue;
    }
    for (std::size_t i = 0; i < node.inputs.size() && !waiting.empty(); ++i) {
      const Value* input = node.inputs[i];
      const auto delayed = input != nullptr ? waiting.extract(input->producer) : decltype(waiting)::node_type();
      if (!delayed || delayed.mapped() == ops_run) continue;
      graph.nodes().splice(node.position, graph.nodes(), delayed.key()->position);
      changes.push_back(str_cat("delayed ", delayed.key()->describe(), " until ", quote(node.name)));
    }
    ++ops_run;
  }
  return changes;
}

Changes merge_common_subexpressions(Graph& graph) {
  Changes changes;
  std::pmr::monotonic_buffer_resource arena(huge_page_memory());
  std::pmr::list<std::pmr::string> signatures(&arena);
  NameTable<Node*> seen;
  for_each_node(graph, [&](Node& node) {
    if (!node.bodies.empty() || !node.domain.empty() || node.activation || is(node, kRandom)) return;
    Node& first = *seen.add(signatures.emplace_back(signature(node)), &node).first.value;
    if (&first == &node) return;
    changes.push_back(str_cat("merged ", node.describe(), " into ", quote(first.name)));
    first.sources.splice(first.sources.end(), node.sources);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) graph.replace_uses(*node.outputs[i], *first.outputs[i]);
    graph.remove(node);
  });
  return changes;
}

}  // namespace tilecheck
