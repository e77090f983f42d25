// A graph as a report describes it.
#pragma once

#include <tilecheck/report_data.h>

#include "graph/graph.h"

namespace tilecheck {

struct GraphRecords {
  std::vector<OpRecord> ops;                    // One for each of placed_ops(), with its work.
  std::vector<TensorRecord> tensors;            // One for each of graph.values(), and then those of bodies.
  std::map<std::string, std::string> bounds{};  // As in Compilation.
};

GraphRecords record_graph(const Graph& graph, bool with_locations);
// Counts parameters and MACs into the report's model section, or says there why it cannot.
void describe_model(const Graph& graph, ReportData& report);

// Ops as JSON in PopART's shape: an object from the graph's name to its ops in schedule order, every leaf a string.
std::string ir_json(const std::string& graph_name, const std::vector<OpRecord>& ops,
                    const std::vector<TensorRecord>& tensors);

}  // namespace tilecheck
