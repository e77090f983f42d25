// A graph as a report describes it.
#pragma once

#include <tilecheck/report_data.h>

#include "graph/graph.h"

namespace tilecheck {

// One record for each node, in order, with its work.
std::vector<OpRecord> op_records(const Graph& graph, bool with_locations);
// One record for each of graph.values().
std::vector<TensorRecord> tensor_records(const Graph& graph);
// Counts parameters and MACs into the report's model section, or says there why it cannot.
void describe_model(const Graph& graph, ReportData& report);

// Ops as JSON in PopART's shape: an object from the graph's name to its ops in schedule order, every leaf a string.
std::string ir_json(const std::string& graph_name, const std::vector<OpRecord>& ops,
                    const std::vector<TensorRecord>& tensors);

}  // namespace tilecheck
