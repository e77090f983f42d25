// Finds the op at which a converted model leaves its original.
//
// Every layer of a quantised model is a little off, so the first difference says nothing. What marks a fault is a jump:
// a tensor that is much further off than what its op reads.
#pragma once

#include <tilecheck/report_data.h>

#include "graph/graph.h"

namespace tilecheck {

// A run of the original, with a sample of each of its tensors.
struct ReferenceTrace {
  struct Sample {
    std::vector<double> values;
    std::int64_t elements = 0;
    std::string module;
  };
  std::map<std::string, Sample> tensors;
  std::map<std::string, std::string> results;  // From an op's name to that of its first result.
  Tensors outputs;
};

ReferenceTrace trace_reference(const Graph& graph, const Tensors& inputs);

struct TracedOutput {
  double error = 0;
  std::optional<Parting> parting{};  // The first jump on the way to it that is at least half of the largest.
};

// Runs the graph, and gives an entry for each of its outputs.
std::map<std::string, TracedOutput> trace_against(const ReferenceTrace& reference, const Graph& graph,
                                                  const Tensors& inputs);

}  // namespace tilecheck
