#include "graph/records.h"

#include <algorithm>
#include <unordered_set>

#include "core/elements.h"
#include "core/text.h"
#include "core/tree_writer.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

Parameters parameters_of(const Node& node) {
  Parameters parameters;
  if (node.understood() && node.def->sizes) {
    parameters = node.def->sizes(node);
  } else {
    for (const auto& [name, attribute] : node.attributes) parameters[name] = attribute_text(attribute);
  }
  if (node.activation) parameters["activation"] = node.activation.op_type();
  if (node.in_place >= 0) parameters["in_place"] = str_cat(node.in_place);
  return parameters;
}

// The element type that an op computes on: its result's, unless that is an index or a truth value.
DataType working_type(const Node& node) {
  const DataType result = node.output().dtype;
  return node.has_input(0) && (result == DataType::kBool || node.type.starts_with("Arg")) ? node.input(0).dtype
                                                                                          : result;
}

// Floats, and the integers that stand for them once quantised; not scales, zero points, indices or masks.
bool holds_parameters(const Node& node, std::size_t i) {
  const TensorType& type = node.input(i);
  if (node.def != nullptr && node.def->family == "quantise") return i == 0;
  if (node.type == "QLinearConv" && i == 8) return true;  // The bias.
  if (type.dtype == DataType::kInt8 || type.dtype == DataType::kUInt8) return type.rank() >= 2;
  return is_floating(type.dtype) && !node.type.starts_with("QLinear");
}

// Of stored tensors. Scalars, and what is computed from shapes or from other weights, do not count.
void count_parameters(const Graph& graph, std::unordered_set<const Constant*>& seen, std::int64_t& total) {
  for (const Node& node : graph.nodes()) {
    for (const auto& body : node.bodies) count_parameters(*body, seen, total);

    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (!reads_input(node, i) || !node.inputs[i]->constant || node.input(i).rank() == 0) continue;
      const Node* producer = node.inputs[i]->producer;
      const bool stored =
          producer == nullptr || (producer->type == "ConstantOfShape" && producer->inputs[0]->producer == nullptr);
      if (stored && holds_parameters(node, i) && seen.insert(node.inputs[i]->constant.get()).second)
        total += node.input(i).elements();
    }
  }
}

}  // namespace

std::vector<OpRecord> op_records(const Graph& graph, bool with_locations) {
  std::vector<OpRecord> ops;
  ops.reserve(graph.nodes().size());
  for (const Node& node : graph.nodes()) {
    OpRecord& op = ops.emplace_back(
        OpRecord{.name = node.name, .type = node.type, .module = node.module, .parameters = parameters_of(node)});
    if (node.sources != std::vector{node.name}) op.sources = node.sources;
    if (with_locations) op.location = node.location;
    for (const Value* input : node.inputs) op.inputs.push_back(input != nullptr ? input->name : "");
    for (const Value* output : node.outputs) op.outputs.push_back(output->name);
    if (node.understood()) op.dtype = to_string(working_type(node));
    const OpCost cost = cost_of(node);
    op.uncounted = cost.unknown;
    if (cost.unknown.empty()) op.flops = cost.flops, op.bytes = cost.bytes;
  }
  return ops;
}

std::vector<TensorRecord> tensor_records(const Graph& graph) {
  std::vector<TensorRecord> tensors;
  for (const Value* value : graph.values()) {
    const TensorRole role = value->is_weight()           ? TensorRole::kWeight
                            : value->producer == nullptr ? TensorRole::kInput
                            : value->output_uses > 0     ? TensorRole::kOutput
                                                         : TensorRole::kActivation;
    tensors.push_back({value->name, value->typed ? to_string(value->type.dtype) : "", value->type.shape, role});
  }
  return tensors;
}

void describe_model(const Graph& graph, ReportData& report) {
  ModelRecord model{.name = graph.name, .parameters = 0, .macs = 0};
  std::unordered_set<const Constant*> seen;
  count_parameters(graph, seen, *model.parameters);
  for (const Node& node : graph.nodes()) {
    const OpCost cost = cost_of(node);
    // An op that cannot multiply matrices adds no MACs, whatever its shapes are.
    const bool may_have_macs = node.def == nullptr || is(node, kMultiplies);
    if (!cost.unknown.empty() && may_have_macs)
      report.incomplete.emplace("model.macs", node.describe() + " " + cost.unknown);
    if (cost.macs > 0) model.ops.push_back({node.name, node.type, node.module, cost.macs});
    if (*model.macs > INT64_MAX / 8) node.fail("the model is too large: it takes more than 2^60 MACs");
    *model.macs += cost.macs;
  }
  if (report.incomplete.contains("model.macs")) model.macs.reset();
  report.model = std::move(model);
}

std::string ir_json(const std::string& graph_name, const std::vector<OpRecord>& ops,
                    const std::vector<TensorRecord>& tensors) {
  std::unordered_map<std::string_view, const TensorRecord*> by_name;
  for (const TensorRecord& tensor : tensors) by_name[tensor.name] = &tensor;
  TreeWriter out(TreeFormat::kJson);
  const auto write_tensors = [&](const char* key, const std::vector<std::string>& names) {
    out.key(key).begin_array();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) continue;
      out.begin_object().field("name", names[i]);
      if (const auto found = by_name.find(names[i]); found != by_name.end()) {
        const auto dtype = parse_data_type(found->second->dtype);
        out.field("shape", "[" + join(found->second->shape, " ") + "]");
        out.field("type", dtype ? onnx_type_name(onnx_code(*dtype)) : found->second->dtype);
      }
      out.field("index", str_cat(i)).end();
    }
    out.end();
  };
  out.begin_object().key(graph_name).begin_array();
  for (const OpRecord& op : ops) {
    out.begin_object().field("type", op.type).field("name", op.name);
    write_tensors("inputs", op.inputs);
    write_tensors("outputs", op.outputs);
    out.key("attributes").begin_object();
    for (const auto& [name, text] : op.parameters) out.field(name, text);
    out.end().end();
  }
  return out.end().end().take();
}

}  // namespace tilecheck
