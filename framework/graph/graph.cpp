#include "graph/graph.h"

#include <algorithm>
#include <utility>

#include "core/format.h"
#include "core/text.h"
#include "graph/value_map.h"

namespace tilecheck {
namespace {

// The value's last use takes the place of this one.
void forget_use(const Node& user, std::size_t input) {
  auto& users = user.inputs[input]->users;
  const std::uint32_t position = user.use_positions[input];
  const Use last = users.back();
  users[position] = last;
  last.node->use_positions[last.input] = position;
  users.pop_back();
}

}  // namespace

Graph Graph::clone() const {
  Graph copy;
  copy.name = name;
  copy.opset = opset;
  ValueMap<Value*> twins;
  for (const Value* value : values()) {
    Value& twin = copy.add_value(value->name);
    twin.type = value->type;
    twin.typed = value->typed;
    twin.constant = value->constant;
    twin.is_generated = value->is_generated;
    twin.is_bounded = value->is_bounded;
    twin.at_bound = value->at_bound;
    twins[value] = &twin;
  }
  for (const Value* input : inputs_) copy.inputs_.push_back(twins.at(input));
  for (const Node& original : nodes()) {
    std::vector<Value*> inputs;
    for (const Value* input : original.inputs) inputs.push_back(input == nullptr ? nullptr : twins.at(input));
    Node& node = copy.add_node(original, std::move(inputs), {});
    for (const Value* output : original.outputs) node.outputs.emplace_back(twins.at(output))->producer = &node;
  }
  for (const Output& output : outputs_) copy.add_output(output.name, *twins.at(output.value));
  return copy;
}

void Graph::for_each_value(const std::function<void(Value&)>& visit) const {
  std::vector<bool> seen(storage_->values.size());
  const auto visit_once = [&](Value* value) {
    if (value == nullptr || value->producer != nullptr || seen[value->id]) return;
    seen[value->id] = true;
    visit(*value);
  };
  std::ranges::for_each(inputs_, visit_once);
  for (const Node& node : nodes()) {
    look_ahead(node);
    std::ranges::for_each(node.inputs, visit_once);
    for (Value* output : node.outputs) visit(*output);
  }
  for (const Output& output : outputs_) visit_once(output.value);
}

std::vector<Value*> Graph::values() const {
  std::vector<Value*> all;
  all.reserve(inputs_.size() + nodes().size());
  for_each_value([&](Value& value) { all.push_back(&value); });
  return all;
}

void Graph::look_ahead(const Node& node) const {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kBytes = sizeof(Node) + sizeof(Value) + kCacheLine;  // Its first result lies just after it.
  const auto ahead = std::ranges::next(std::pmr::list<Node>::const_iterator(node.position), 2, nodes().end());
  if (ahead == nodes().end()) return;
  const char* const start = reinterpret_cast<const char*>(&*ahead);
  __builtin_prefetch(start - 1);  // Its links lie just before it.
  for (std::size_t offset = 0; offset < kBytes; offset += kCacheLine) __builtin_prefetch(start + offset);
}

bool Graph::may_hold(const std::function<bool(const OpDef&)>& test) const {
  return std::ranges::any_of(storage_->definitions, [&](const OpDef* def) { return test(*def); });
}

Value& Graph::add_value(const std::string& wanted) {
  return storage_->values.emplace_back(Value{.name = storage_->names.take(NameSet::Of::kTensor, wanted),
                                             .users = std::pmr::vector<Use>(&storage_->arena),
                                             .output_slots = std::pmr::vector<std::uint32_t>(&storage_->arena),
                                             .id = static_cast<std::uint32_t>(storage_->values.size())});
}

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
  if (nodes().size() >= kMaxNodes)
    throw InputError({.what = "the graph has more than " + plural(kMaxNodes, "op"), .fix = "split the model"});
  info.name = storage_->names.take(NameSet::Of::kOp, info.name.empty() ? info.type : info.name);
  auto& definitions = storage_->definitions;
  if (info.def != nullptr && std::ranges::find(definitions, info.def) == definitions.end())
    definitions.push_back(info.def);
  std::pmr::vector<std::uint32_t> use_positions(inputs.size(), &storage_->arena);
  const auto position = nodes().insert(before != nullptr ? before->position : nodes().end(),
                                       Node{std::move(info), std::move(inputs), {}, {}, std::move(use_positions)});
  Node& node = *position;
  node.position = position;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) set_input(node, i, std::exchange(node.inputs[i], nullptr));
  for (std::size_t i = 0; i < outputs.size(); ++i)
    node.outputs.emplace_back(&add_value(outputs[i].empty() ? str_cat(node.name, ":", i) : outputs[i]))->producer =
        &node;
  return node;
}

void Graph::add_output(std::string output_name, Value& value) {
  value.output_slots.push_back(outputs_.size());
  outputs_.push_back({std::move(output_name), &value});
}

void Graph::set_input(Node& node, std::size_t i, Value* value) {
  if (i >= node.inputs.size()) {
    node.inputs.resize(i + 1);
    node.use_positions.resize(i + 1);
  }
  if (node.inputs[i] != nullptr) forget_use(node, i);
  node.inputs[i] = value;
  if (value == nullptr) return;
  node.use_positions[i] = value->users.size();
  value->users.push_back({&node, static_cast<std::uint32_t>(i)});
}

void Graph::move_output(std::size_t i, Value& value) {
  Value& old = *outputs_[i].value;
  // The name that the user knows moves to the value that now deserves it.
  if (old.name == outputs_[i].name && old.producer != nullptr && value.producer != nullptr && !value.is_output())
    std::swap(old.name, value.name);
  value.output_slots.push_back(i);
  outputs_[i].value = &value;
}

void Graph::replace_outputs(Value& old, Value& replacement) {
  if (&old == &replacement) return;
  std::ranges::sort(old.output_slots);
  for (const std::uint32_t slot : old.output_slots) move_output(slot, replacement);
  old.output_slots.clear();
}

void Graph::replace_uses(Value& old, Value& replacement) {
  if (&old == &replacement) return;
  while (!old.users.empty()) set_input(*old.users.back().node, old.users.back().input, &replacement);
  replace_outputs(old, replacement);
}

void Graph::supersede(Value& old, Value& replacement) {
  std::swap(old.name, replacement.name);
  replace_uses(old, replacement);
}

void Graph::remove(Node& node) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (node.has_input(i)) forget_use(node, i);
  for (Value* output : node.outputs) output->producer = nullptr;
  nodes().erase(node.position);
}

Sources Graph::remove_if_unused(Value& value) {
  Sources sources;
  for (std::vector<Value*> pending{&value}; !pending.empty();) {
    Node* producer = pending.back() != nullptr ? pending.back()->producer : nullptr;
    pending.pop_back();
    if (producer == nullptr || !std::ranges::all_of(producer->outputs, &Value::is_unused)) continue;
    sources.splice(sources.begin(), producer->sources);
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
