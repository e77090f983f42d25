#include "graph/graph.h"

#include <algorithm>
#include <unordered_set>

#include "core/format.h"
#include "core/text.h"

namespace tilecheck {
namespace {

void forget_use(Value& value, const Node& user) {
  const auto use = std::find(value.users.rbegin(), value.users.rend(), &user);
  value.users.erase(std::next(use).base());
}

bool is_unused(const Value* value) { return value->users.empty() && value->output_uses == 0; }

}  // namespace

std::string NameSet::take(const std::string& wanted) {
  int& uses = uses_[wanted];
  if (++uses == 1) return wanted;
  while (uses_.contains(str_cat(wanted, "#", uses))) ++uses;
  return take(str_cat(wanted, "#", uses));
}

Graph Graph::clone() const {
  Graph copy;
  copy.name = name;
  copy.opset = opset;
  copy.node_names_ = node_names_;
  copy.value_names_ = value_names_;
  std::unordered_map<const Value*, Value*> twin{{nullptr, nullptr}};
  for (const Value* value : values())
    twin[value] = &copy.values_.emplace_back(Value{value->name, value->type, value->typed, value->constant});
  for (const Value* input : inputs_) copy.inputs_.push_back(twin[input]);
  for (const Node& original : nodes_) {
    Node& node = copy.nodes_.emplace_back(Node{static_cast<const NodeInfo&>(original)});
    node.position = std::prev(copy.nodes_.end());
    for (std::size_t i = 0; i < original.inputs.size(); ++i) copy.set_input(node, i, twin[original.inputs[i]]);
    for (const Value* output : original.outputs) node.outputs.emplace_back(twin[output])->producer = &node;
  }
  for (const Output& output : outputs_) copy.add_output(output.name, *twin[output.value]);
  return copy;
}

std::vector<Value*> Graph::values() const {
  std::vector<Value*> all = inputs_;
  std::unordered_set<const Value*> seen(inputs_.begin(), inputs_.end());
  const auto add_weight_once = [&](Value* value) {
    if (value != nullptr && value->producer == nullptr && seen.insert(value).second) all.push_back(value);
  };
  for (const Node& node : nodes_) {
    std::ranges::for_each(node.inputs, add_weight_once);
    all.insert(all.end(), node.outputs.begin(), node.outputs.end());
  }
  for (const Output& output : outputs_) add_weight_once(output.value);
  return all;
}

Value& Graph::add_value(const std::string& wanted) { return values_.emplace_back(Value{value_names_.take(wanted)}); }

Value& Graph::add_input(const std::string& wanted, TensorType type) {
  Value& value = *inputs_.emplace_back(&add_value(wanted));
  value.type = std::move(type);
  return value;
}

Value& Graph::add_weight(const std::string& wanted, ConstantPtr constant) {
  Value& value = add_value(wanted);
  value.type = constant->type();
  value.constant = std::move(constant);
  return value;
}

Node& Graph::add_node(NodeInfo info, std::vector<Value*> inputs, const std::vector<std::string>& outputs,
                      const Node* before) {
  if (nodes_.size() >= kMaxNodes)
    throw InputError({.what = "the graph has more than " + plural(kMaxNodes, "op"), .fix = "split the model"});
  info.name = node_names_.take(info.name.empty() ? info.type : info.name);
  const auto position = nodes_.insert(before != nullptr ? before->position : nodes_.end(), Node{std::move(info)});
  Node& node = *position;
  node.position = position;
  for (std::size_t i = 0; i < inputs.size(); ++i) set_input(node, i, inputs[i]);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    node.outputs.emplace_back(&add_value(outputs[i].empty() ? str_cat(node.name, ":", i) : outputs[i]))->producer =
        &node;
  return node;
}

void Graph::add_output(std::string output_name, Value& value) {
  outputs_.push_back({std::move(output_name), &value});
  ++value.output_uses;
}

void Graph::set_input(Node& node, std::size_t i, Value* value) {
  if (i >= node.inputs.size()) node.inputs.resize(i + 1);
  if (node.inputs[i] != nullptr) forget_use(*node.inputs[i], node);
  node.inputs[i] = value;
  if (value != nullptr) value->users.push_back(&node);
}

void Graph::set_output(std::size_t i, Value& value) {
  Value& old = *outputs_[i].value;
  // The name that the user knows moves to the value that now deserves it.
  if (old.name == outputs_[i].name && old.producer != nullptr && value.producer != nullptr && value.output_uses == 0)
    std::swap(old.name, value.name);
  --old.output_uses;
  ++value.output_uses;
  outputs_[i].value = &value;
}

void Graph::replace_uses(Value& old, Value& replacement) {
  if (&old == &replacement) return;
  for (Node* user : old.users) {
    *std::ranges::find(user->inputs, &old) = &replacement;
    replacement.users.push_back(user);
  }
  old.users.clear();
  for (std::size_t i = 0; old.output_uses > 0; ++i)
    if (outputs_[i].value == &old) set_output(i, replacement);
}

void Graph::supersede(Value& old, Value& replacement) {
  std::swap(old.name, replacement.name);
  replace_uses(old, replacement);
}

void Graph::remove(Node& node) {
  for (Value* input : node.inputs)
    if (input != nullptr) forget_use(*input, node);
  for (Value* output : node.outputs) output->producer = nullptr;
  nodes_.erase(node.position);
}

std::vector<std::string> Graph::remove_if_unused(Value& value) {
  std::vector<std::string> sources;
  for (std::vector<Value*> pending{&value}; !pending.empty();) {
    Node* producer = pending.back() != nullptr ? pending.back()->producer : nullptr;
    pending.pop_back();
    if (producer == nullptr || !std::ranges::all_of(producer->outputs, is_unused)) continue;
    sources.insert(sources.begin(), producer->sources.begin(), producer->sources.end());
    pending.insert(pending.end(), producer->inputs.begin(), producer->inputs.end());
    remove(*producer);
  }
  return sources;
}

DetachedNode::DetachedNode(const Node& original) : node_{static_cast<const NodeInfo&>(original)} {
  for (const Value* input : original.inputs)
    node_.inputs.push_back(
        input == nullptr ? nullptr : &values_.emplace_back(Value{input->name, input->type, true, input->constant}));
  for (const Value* output : original.outputs)
    node_.outputs.push_back(&values_.emplace_back(Value{output->name, output->type}));
}

}  // namespace tilecheck
