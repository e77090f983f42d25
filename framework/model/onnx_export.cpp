#include "model/onnx_export.h"

#include <onnx/onnx_pb.h>
#include <tilecheck/version.h>

#include <algorithm>
#include <unordered_map>

#include "graph/op_def.h"
#include "model/onnx_attribute.h"
#include "model/unfuse.h"

namespace tilecheck {
namespace {

using onnx::AttributeProto;
using Names = std::unordered_map<const Value*, std::string>;

void write_value(onnx::ValueInfoProto& proto, const std::string& name, const Value& value) {
  declare_value(proto, name, {value.type.dtype, value.is_bounded ? Shape(value.type.rank(), -1) : value.type.shape});
}

class Exporter {
 public:
  std::map<std::string, int> domains;  // With their versions.

  // `outer` names the last inputs, which stand for values of the enclosing graph.
  void write_graph(onnx::GraphProto& proto, const Graph& graph, const std::vector<std::string>& outer, bool is_main) {
    proto.set_name(graph.name.empty() ? "main" : graph.name);
    Names names{{nullptr, ""}};
    const std::size_t own_inputs = graph.inputs().size() - outer.size();
    for (std::size_t i = 0; i < graph.inputs().size(); ++i) {
      const Value* input = graph.inputs()[i];
      names[input] = i < own_inputs ? taken_.take(NameSet::Of::kTensor, input->name) : outer[i - own_inputs];
      if (i < own_inputs) write_value(*proto.add_input(), names[input], *input);
    }
    std::vector<std::string> output_names;
    for (const auto& [name, value] : graph.outputs()) {
      const bool is_own_input = is_main && names.contains(value) && names[value] == name;
      output_names.push_back(is_own_input ? name : taken_.take(NameSet::Of::kTensor, name));
      names.try_emplace(value, output_names.back());
    }
    const std::vector<Value*> values = graph.values();
    for (const Value* value : std::span(values).subspan(graph.inputs().size())) {
      if (!names.contains(value)) names[value] = taken_.take(NameSet::Of::kTensor, value->name);
      if (!value->is_weight()) continue;
      onnx::TensorProto& weight = *proto.add_initializer();
      weight.set_name(names[value]);
      write_tensor(weight, value->constant->get());
    }
    for (const Node& node : graph.nodes()) write_node(*proto.add_node(), node, names);
    for (std::size_t i = 0; i < output_names.size(); ++i) {
      const Value* value = graph.outputs()[i].value;
      write_value(*proto.add_output(), output_names[i], *value);
      if (names[value] == output_names[i]) continue;
      onnx::NodeProto& copy = *proto.add_node();
      copy.set_op_type("Identity");
      copy.add_input(names[value]);
      copy.add_output(output_names[i]);
    }
  }

 private:
  void write_node(onnx::NodeProto& proto, const Node& node, Names& names) {
    if (!node.understood()) node.unsupported("cannot be written: it is not supported");
    if (!node.bodies.empty() && node.has("fault"))
      node.unsupported("cannot be written: one of its branches does not suit these shapes");
    proto.set_name(node.name);
    proto.set_op_type(node.type);
    if (!node.domain.empty()) {
      proto.set_domain(node.domain);
      domains[node.domain] = std::max(domains[node.domain], node.def->since);
    }
    if (!node.location.empty()) proto.set_doc_string(node.location);
    const std::size_t own_inputs = node.def->control ? node.def->control->own_inputs(node) : node.inputs.size();
    std::vector<std::string> outer;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (i < own_inputs) {
        proto.add_input(names[node.inputs[i]]);
      } else {
        outer.push_back(names[node.inputs[i]]);
      }
    }
    for (const Value* output : node.outputs) proto.add_output(names[output]);
    for (std::size_t i = 0; i < node.bodies.size(); ++i) {
      AttributeProto& body = *proto.add_attribute();
      body.set_name(node.bodies[i]->name);
      body.set_type(AttributeProto::GRAPH);
      write_graph(*body.mutable_g(), *node.bodies[i], outer, false);
    }
    if (!node.bodies.empty()) return;
    for (const auto& [name, attribute] : node.attributes) write_attribute(*proto.add_attribute(), name, attribute);
  }

  NameSet taken_;
};

}  // namespace

int lowest_ir_version(int opset) {
  return opset <= 9    ? 4
         : opset == 10 ? 5
         : opset == 11 ? 6
         : opset <= 14 ? 7
         : opset <= 18 ? 8
         : opset <= 20 ? 9
         : opset <= 22 ? 10
         : opset == 23 ? 11
         : opset == 24 ? 12
                       : 13;
}

std::string export_onnx(const Graph& graph) {
  Graph standard = graph.clone();
  expand_fused_ops(standard);
  onnx::ModelProto model;
  model.set_ir_version(lowest_ir_version(graph.opset));
  model.set_producer_name("tilecheck");
  model.set_producer_version(std::string(version()));
  model.add_opset_import()->set_version(graph.opset);
  Exporter exporter;
  exporter.write_graph(*model.mutable_graph(), standard, {}, true);
  for (const auto& [domain, domain_version] : exporter.domains) {
    auto& opset = *model.add_opset_import();
    opset.set_domain(domain);
    opset.set_version(domain_version);
  }
  if (model.ByteSizeLong() >= std::size_t{1} << 31U)
    throw InputError({.what = "the model is too large for one ONNX file, which holds under 2 GiB",
                      .fix = "save an executable instead"});
  return model.SerializeAsString();
}

}  // namespace tilecheck
