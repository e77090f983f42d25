#include "faults/case_onnx.h"

#include "graph/op_def.h"
#include "model/onnx_attribute.h"
#include "model/onnx_export.h"
#include "model/onnx_file.h"
#include "model/onnx_order.h"

namespace tilecheck::faults {
namespace {

constexpr int kOverloadField = 8;
// Before this version, every weight had to be listed as an input.
constexpr int kFirstIrWithPlainWeights = 4;

// An exporter's notes are left behind: they hold the paths and source lines of the user's project.
Op read_op(const onnx::NodeProto& node, TensorReader& tensors, Dependencies& dependencies) {
  Op op{.type = node.op_type(),
        .domain = node.domain() == "ai.onnx" ? "" : node.domain(),
        .name = node.name(),
        .inputs = {node.input().begin(), node.input().end()},
        .outputs = {node.output().begin(), node.output().end()}};
  onnx::NodeProto rest;
  for (const std::string& overload : newer_fields(node, kOverloadField))
    rest.mutable_unknown_fields()->AddLengthDelimited(kOverloadField, overload);
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    if (auto value = read_attribute(attribute, tensors)) {
      op.attributes[attribute.name()] = *std::move(value);
    } else {
      *rest.add_attribute() = attribute;
    }
    if (attribute.has_g())
      for (const std::string_view name : dependencies.free_names(attribute.g())) op.captures.emplace_back(name);
  }
  op.rest = rest.SerializeAsString();
  return op;
}

void write_op(onnx::NodeProto& node, const Op& op) {
  node.ParseFromString(op.rest);
  node.set_op_type(op.type);
  if (!op.name.empty()) node.set_name(op.name);
  if (!op.domain.empty()) node.set_domain(op.domain);
  for (const std::string& name : op.inputs) node.add_input(name);
  for (const std::string& name : op.outputs) node.add_output(name);
  for (const auto& [name, attribute] : op.attributes) write_attribute(*node.add_attribute(), name, attribute);
}

void import_domain(onnx::ModelProto& model, const std::string& domain, int version) {
  for (const auto& opset : model.opset_import())
    if (opset.domain() == domain) return;
  auto& opset = *model.add_opset_import();
  opset.set_domain(domain);
  opset.set_version(version);
}

}  // namespace

Case read_case(const Model& model) {
  onnx::ModelProto proto, header;
  parse_onnx(model, proto);
  const onnx::GraphProto& graph = proto.graph();
  TensorReader tensors(model);
  Case result{.opset = kNewestOpset};
  for (const auto& opset : proto.opset_import()) {
    if (opset.domain().empty() || opset.domain() == "ai.onnx") {
      result.opset = static_cast<int>(opset.version());
    } else {
      *header.add_opset_import() = opset;
    }
  }
  header.set_ir_version(proto.ir_version());
  *header.mutable_functions() = proto.functions();
  result.header = header.SerializeAsString();

  for (const auto& weight : graph.initializer()) result.weights[weight.name()] = tensors.read(weight)->get();
  for (const auto& weight : graph.sparse_initializer())
    result.weights[weight.values().name()] = tensors.read(weight)->get();
  for (const auto& input : graph.input())
    if (result.weights.contains(input.name()) && proto.ir_version() >= kFirstIrWithPlainWeights)
      result.overridable.insert(input.name());
  Dependencies dependencies;
  bool was_reordered = false;
  for (const onnx::NodeProto* node : dependencies.sorted(graph.node(), "", was_reordered))
    result.ops.push_back(read_op(*node, tensors, dependencies));
  for (const auto& output : graph.output()) result.outputs.push_back(output.name());
  return result;
}

Model write_case(const Case& source, const DeclaredTypes& outputs) {
  onnx::ModelProto model;
  model.ParseFromString(source.header);
  model.set_ir_version(std::max<std::int64_t>(model.ir_version(), lowest_ir_version(source.opset)));
  model.set_producer_name("tilecheck");
  import_domain(model, "", source.opset);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name("finding");
  for (const auto& [name, tensor] : source.inputs) declare_value(*graph.add_input(), name, tensor.type());
  for (const auto& [name, tensor] : source.weights) {
    onnx::TensorProto& weight = *graph.add_initializer();
    weight.set_name(name);
    write_tensor(weight, tensor);
    if (source.overridable.contains(name)) declare_value(*graph.add_input(), name, tensor.type());
  }
  for (const Op& op : source.ops) {
    write_op(*graph.add_node(), op);
    import_domain(model, op.domain, 1);
  }
  for (const std::string& name : source.outputs) {
    onnx::ValueInfoProto& output = *graph.add_output();
    output.set_name(name);
    if (outputs.contains(name)) declare_value(output, name, outputs.at(name));
  }
  if (model.ByteSizeLong() >= std::size_t{1} << 31U)
    throw UnsupportedError({.what = "the model is too large to reduce: with its weights it must be under 2 GiB",
                            .fix = "export it with fewer layers"});
  return Model::from_bytes(model.SerializeAsString());
}

}  // namespace tilecheck::faults
