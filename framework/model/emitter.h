// Adds ops to a graph, with their types inferred, on behalf of one op that they replace or expand.
#pragma once

#include "graph/composer.h"
#include "graph/graph.h"

namespace tilecheck {

// Sets the types of a node's outputs, whether they are bounded, and their values if those are known.
void infer_outputs(Node& node);

// The origin of an op's parts: they answer to its names, and a report lists them under it.
NodeInfo origin_of_parts(const NodeInfo& whole);

// An input of an inner graph, which is like the outer value. Null stays null.
Value* stand_in(Graph& graph, const Value* outer);

// Adds the parts of an op that has a composition to the end of a graph, and gives a value for each of its outputs.
Values write_out(const Node& whole, Graph& graph);

class Emitter final : public Composer {
 public:
  // New ops take their name, sources and module from `origin`, which must outlive this. They go before `before`, or at
  // the end.
  Emitter(Graph& graph, const NodeInfo& origin, const Node* before = nullptr)
      : graph_(graph), origin_(origin), before_(before) {}
  Emitter(Graph& graph, const Node& replaced) : Emitter(graph, replaced, &replaced) {}

  int opset() const override { return graph_.opset; }
  Value* constant(ConstantPtr value) override;
  Values add_with_outputs(int outputs, const OpDef& def, Values inputs, Attributes attributes) override;
  Value* stack(std::vector<Value*> slices, std::int64_t axis);  // Along a new axis.

 private:
  Graph& graph_;
  const NodeInfo& origin_;
  const Node* before_;
};

}  // namespace tilecheck
