// The one interpreter. It runs models on every device of ours.
#pragma once

#include "graph/graph.h"
#include "kernels/execute.h"
#include "kernels/fused_attention.h"
#include "kernels/threads.h"

namespace tilecheck {

class Interpreter {
 public:
  // Called after each node with its results. They must all be made whole for that, so attention is then not fused.
  using Watcher = std::function<void(const Node&, const std::vector<Array>& results)>;

  // The graph must outlive it. Weights are read and laid out at the first run.
  explicit Interpreter(const Graph& graph, Watcher watch = nullptr);

  // Inputs and outputs are in the graph's order.
  std::vector<Array> run(std::vector<Array> inputs);
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);
  // Takes each input by its name, in any element type.
  std::vector<Tensor> run_named(const Tensors& inputs);

  // What each node took in the last run, in the graph's order.
  const std::vector<double>& seconds() const { return seconds_; }

 private:
  // One node, or a group that runs in the place of its last one.
  struct Step {
    const Node* node;
    std::unique_ptr<FusedAttention> attention{};
    std::vector<std::size_t> timed{};      // The positions in the graph of its nodes.
    std::vector<int> inputs{}, outputs{};  // Slots; -1 for a weight or an omitted input.
    std::vector<bool> is_last_read{};      // For each input.
    NodeState state{};
  };

  void make_steps();
  void assign_slots();
  std::vector<Array> run_step(Step& step, std::vector<Array> operands);

  const Graph& graph_;
  Watcher watch_;
  std::shared_ptr<ArrayPool::Blocks> pool_;
  std::vector<Step> steps_;
  std::vector<int> output_slots_;
  int slot_count_ = 0;
  std::vector<double> seconds_;
};

}  // namespace tilecheck
