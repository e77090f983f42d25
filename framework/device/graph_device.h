// What tilecheck's own devices share: they import the model, run our passes, and compute with the interpreter.
#pragma once

#include <tilecheck/device.h>

#include "kernels/interpreter.h"
#include "passes/pipeline.h"

namespace tilecheck {

struct CompiledGraph {
  std::shared_ptr<const Extensions> extensions;  // The graph may point into it.
  Graph graph;
  ReportData report;
};

// Called with the graph as imported, under an empty name, and then after each pass that changed it.
using PassObserver = std::function<void(const std::string& pass, const Graph& graph)>;

class GraphDevice : public Device {
 public:
  std::unique_ptr<Executable> compile(const Model& model, const Options& options) final;
  void check(const Model& model, const Options& options) final { optimise(model, options); }
  CompiledGraph optimise(const Model& model, const Options& options, const PassObserver& observe = nullptr) const;

 protected:
  // Names the device, and adds what it knows to a report that has the ops, the tensors and the passes.
  virtual void describe(const Graph& graph, const Options& options, ReportData& report) const = 0;
};

// A run is timed if the report's figures are measured, and otherwise takes its cycles from the report.
class GraphExecutable final : public Executable {
 public:
  GraphExecutable(CompiledGraph compiled, const Options& options);

  Report report() const override { return report_; }
  std::vector<TensorInfo> inputs() const override;
  RunResult run(const Tensors& inputs, const RunRequest& request) override;
  const Graph& graph() const { return graph_; }

 private:
  RunRecord timed_runs(const std::vector<Tensor>& inputs, const RunRequest& request, std::vector<Tensor>& outputs);
  RunRecord simulated_runs(int inferences) const;

  std::shared_ptr<const Extensions> extensions_;
  Graph graph_;
  Report report_;
  int threads_;
  bool instrument_;
  std::optional<Interpreter> interpreter_;
};

}  // namespace tilecheck
