#include "faults/onnx_rules.h"

#include <onnx/checker.h>
#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>

#include "graph/op_def.h"
#include "model/onnx_attribute.h"

namespace tilecheck::faults {
namespace {

Parameter parameter_of(const onnx::OpSchema::FormalParameter& formal) {
  Parameter parameter{formal.GetName(), formal.GetTypeStr(), {}, formal.GetOption() == onnx::OpSchema::Optional};
  for (const onnx::DataType type : formal.GetTypes())
    if (const auto dtype = data_type_from_onnx(onnx::Utils::DataTypeUtils::ToTypeProto(type).tensor_type().elem_type()))
      parameter.types.push_back(*dtype);
  std::ranges::sort(parameter.types);  // They come in the order of their addresses.
  return parameter;
}

void spell_for_opset_17(onnx::NodeProto& node, const Tensors& weights) {
  auto& attributes = *node.mutable_attribute();
  const auto count = std::ranges::find(attributes, "num_outputs", &onnx::AttributeProto::name);
  if (count != attributes.end()) attributes.erase(count);
  if (!node.op_type().starts_with("Reduce") || node.op_type() == "ReduceSum" || node.input_size() < 2 ||
      !weights.contains(node.input(1)))
    return;
  write_attribute(*node.add_attribute(), "axes", integers_of(weights.at(node.input(1))));
  node.mutable_input()->RemoveLast();
}

// The results of an op that it does not know become inputs.
void keep_what_the_checker_knows(onnx::ModelProto& proto, const Specimen& specimen) {
  constexpr std::int64_t kNewestCheckedIr = 8;
  const bool is_newer = specimen.source.opset > kNewestCheckedOpset;
  proto.set_ir_version(std::min(proto.ir_version(), kNewestCheckedIr));
  for (auto& opset : *proto.mutable_opset_import())
    if (is_newer && opset.domain().empty()) opset.set_version(kNewestCheckedOpset);
  std::map<std::string_view, const TensorType*> types;
  for (const Value* value : specimen.graph->values()) types[value->name] = &value->type;
  onnx::GraphProto& graph = *proto.mutable_graph();
  google::protobuf::RepeatedPtrField<onnx::NodeProto> known;
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    if (node.domain().empty() && (!is_newer || has_onnx_schema(node.op_type()))) {
      if (is_newer) spell_for_opset_17(node, specimen.source.weights);
      *known.Add() = std::move(node);
      continue;
    }
    for (const std::string& name : node.output())
      if (types.contains(name)) declare_value(*graph.add_input(), name, *types.at(name));
  }
  graph.mutable_node()->Swap(&known);
}

}  // namespace

bool has_onnx_schema(const std::string& type) { return onnx::OpSchemaRegistry::Schema(type) != nullptr; }

std::optional<Signature> onnx_signature(const std::string& type, int opset) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(type, std::min(opset, kNewestCheckedOpset));
  if (schema == nullptr || schema->Deprecated()) return std::nullopt;
  Signature signature{.most_outputs = schema->max_output()};
  for (const auto& input : schema->inputs()) {
    signature.inputs.push_back(parameter_of(input));
    signature.repeats_last_input = input.GetOption() == onnx::OpSchema::Variadic;
  }
  for (const auto& [name, attribute] : schema->attributes()) {
    const AttributeKind kind = attribute.type == onnx::AttributeProto::INT     ? AttributeKind::kInteger
                               : attribute.type == onnx::AttributeProto::FLOAT ? AttributeKind::kReal
                                                                               : AttributeKind::kOther;
    signature.attributes.push_back({name, kind, attribute.required});
  }
  return signature;
}

void respell(Op& op, Case& home) {
  constexpr int kOpsetOfRenamings = 20;
  if (!op.domain.empty()) return;
  if (op.type == "DFT" && home.opset >= kOpsetOfRenamings) op.attributes.erase("axis");
  if (op.type == "GridSample" && home.opset < kOpsetOfRenamings && op.attributes.contains("mode"))
    if (auto& mode = std::get<std::string>(op.attributes.at("mode")); mode != "nearest") mode = "bi" + mode;
  if (home.opset <= kNewestCheckedOpset) return;
  if (op.type == "Split" && op.inputs.size() == 1) op.attributes["num_outputs"] = std::ssize(op.outputs);
  if (!op.type.starts_with("Reduce") || !op.attributes.contains("axes")) return;
  op.inputs.push_back(op.outputs.front() + "_axes");
  home.weights[op.inputs.back()] = integer_tensor(std::get<Shape>(op.attributes.extract("axes").mapped()));
}

bool is_valid_onnx(const Specimen& specimen) {
  onnx::ModelProto proto;
  proto.ParseFromArray(specimen.model.bytes().data(), static_cast<int>(specimen.model.bytes().size()));
  // Newer checkers cannot expand this op's function with its default axes.
  for (const Op& op : specimen.source.ops)
    if (op.type == "MeanVarianceNormalization" && !op.attributes.contains("axes")) return false;
  keep_what_the_checker_knows(proto, specimen);
  try {
    onnx::checker::check_model(proto);
    onnx::shape_inference::InferShapes(proto, onnx::OpSchemaRegistry::Instance(), {true, 1});
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace tilecheck::faults
