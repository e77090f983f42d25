// A graph owns its nodes, in an order in which they can run, and keeps each value's uses up to date. An edit
// costs no more than the uses that it changes.
#pragma once

#include <functional>

#include "graph/name_set.h"
#include "graph/node.h"

namespace tilecheck {

inline constexpr std::size_t kMaxNodes = 1'000'000;

// An output keeps its name when passes change the value behind it.
struct Output {
  std::string name;
  Value* value;
};

class Graph {
 public:
  Graph() = default;
  Graph(Graph&&) = default;
  Graph& operator=(Graph&&) = default;
  Graph clone() const;

  std::string name;
  int opset = 0;

  const std::pmr::list<Node>& nodes() const { return storage_->nodes; }
  std::pmr::list<Node>& nodes() { return storage_->nodes; }
  const std::vector<Value*>& inputs() const { return inputs_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  // The inputs, then each other value in use, in the order in which nodes first touch it.
  std::vector<Value*> values() const;
  void for_each_value(const std::function<void(Value&)>& visit) const;  // The same, in one walk.
  std::size_t value_ids() const { return storage_->values.size(); }     // Every value's id is below this.

  // False if no node has a definition that passes the test. A pass that finds so need not walk the graph, which in a
  // large one costs a cache miss for each node.
  bool may_hold(const std::function<bool(const OpDef&)>& test) const;

  // For a walk that does much at each node: asks memory for the node after the next, to be there in time.
  void look_ahead(const Node& node) const;

  void reserve_names(std::size_t count) { storage_->names.reserve(count); }

  // Each of these makes its name unique.
  Value& add_input(const std::string& wanted, TensorType type);
  Value& add_weight(const std::string& wanted, ConstantPtr constant);
  // At the end, or before another node. The caller sets the types of its outputs.
  Node& add_node(NodeInfo info, std::vector<Value*> inputs, const std::vector<std::string>& outputs,
                 const Node* before = nullptr);
  void add_output(std::string output_name, Value& value);

  void rename(Value& value, const std::string& wanted) {
    value.name = storage_->names.take(NameSet::Of::kTensor, wanted);
  }
  void set_input(Node& node, std::size_t i, Value* value);
  // Redirects the outputs of the graph that are this value.
  void replace_outputs(Value& old, Value& replacement);
  // Redirects every use, as an output too.
  void replace_uses(Value& old, Value& replacement);
  // The same, for a replacement that a rewrite made or changed: it also takes the old value's name.
  void supersede(Value& old, Value& replacement);
  // Its outputs must be unused or constant; in the latter case they become weights.
  void remove(Node& node);
  // Removes the producers of a value, as far back as nothing else needs them. Returns their sources.
  Sources remove_if_unused(Value& value);

 private:
  // Nodes and values lie in the order in which they were made, and are freed together.
  struct Storage {
    std::pmr::monotonic_buffer_resource arena{huge_page_memory()};
    std::pmr::list<Node> nodes{&arena};
    std::pmr::list<Value> values{&arena};
    NameSet names;
    std::pmr::vector<const OpDef*> definitions{&arena};  // Of every node that was ever added.
  };

  Value& add_value(const std::string& wanted);
  void move_output(std::size_t i, Value& value);

  std::unique_ptr<Storage> storage_ = std::make_unique<Storage>();
  std::vector<Value*> inputs_;
  std::vector<Output> outputs_;
};

// A copy of a node with values of its own, which outlives its graph. None of them is bounded.
class DetachedNode {
 public:
  explicit DetachedNode(const Node& original);
  DetachedNode(const DetachedNode&) = delete;
  DetachedNode& operator=(const DetachedNode&) = delete;
  const Node& node() const { return node_; }
  Node& node() { return node_; }

 private:
  std::list<Value> values_;
  Node node_;
};

}  // namespace tilecheck
