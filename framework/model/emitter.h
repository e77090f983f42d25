// Adds ops to a graph, with their types inferred, on behalf of one op that they replace or expand.
#pragma once

#include "graph/graph.h"

namespace tilecheck {

// Sets the types of a node's outputs, and their constants if they have some.
void infer_outputs(Node& node);

class Emitter {
 public:
  // New ops take their name, sources and module from `origin`. They go before `before`, or at the end.
  Emitter(Graph& graph, NodeInfo origin, const Node* before = nullptr)
      : graph_(graph), origin_(std::move(origin)), before_(before) {}
  Emitter(Graph& graph, const Node& replaced) : Emitter(graph, replaced, &replaced) {}

  Value* op(const std::string& type, std::vector<Value*> inputs, Attributes attributes = {});
  Value* op(const OpDef& def, std::vector<Value*> inputs, Attributes attributes = {});
  Value* constant(ConstantPtr value);
  Value* scalar(DataType dtype, double value) {
    return constant(make_constant(Tensor({dtype, {}}, std::vector{value})));
  }
  Value* integers(const Shape& values) { return constant(make_constant(integer_tensor(values))); }
  Value* reshape(Value* value, const Shape& shape);
  Value* stack(std::vector<Value*> slices, std::int64_t axis);  // Along a new axis.

 private:
  Graph& graph_;
  NodeInfo origin_;
  const Node* before_;
};

}  // namespace tilecheck
