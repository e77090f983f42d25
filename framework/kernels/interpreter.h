// The one interpreter. It runs models on every device of ours.
#pragma once

#include "graph/graph.h"
#include "kernels/execute.h"
#include "kernels/threads.h"

namespace tilecheck {

class Interpreter {
 public:
  // The graph must outlive it. Weights are read and laid out at the first run.
  explicit Interpreter(const Graph& graph);

  // Called after each node with the seconds that it took and its results.
  using Observer = std::function<void(const Node&, double seconds, const std::vector<Array>& outputs)>;

  // Inputs and outputs are in the graph's order.
  std::vector<Array> run(std::vector<Array> inputs, const Observer& observe = nullptr);
  std::vector<Tensor> run(const std::vector<Tensor>& inputs, const Observer& observe = nullptr);

 private:
  struct Step {
    const Node* node;
    std::vector<int> inputs, outputs;  // Slots; -1 for a weight or an omitted input.
    std::vector<int> last_uses;
    NodeState state{};
  };

  const Graph& graph_;
  std::shared_ptr<ArrayPool::Blocks> pool_;
  std::vector<Step> steps_;
  std::vector<int> output_slots_;
  int slot_count_ = 0;
};

}  // namespace tilecheck
