#include "support/models.h"

#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "core/text.h"

namespace tilecheck::suite {

Report compile(const Model& model, const Options& options, const std::string& device) {
  return open_device(device)->compile(model, options)->report();
}

Tensors run(const Model& model, Tensors inputs, const Options& options) {
  Session session(model, "cpu", options);
  session.prepare();
  inputs.merge(random_inputs(session));
  return session.run(inputs);
}

std::vector<std::string> op_types(const Report& report) {
  std::vector<std::string> types;
  for (const OpRecord& op : report.compilation().ops) types.push_back(op.type);
  return types;
}

Model onnx_text(const std::string& graph, int opset, const std::string& more) {
  onnx::ModelProto proto;
  const std::string text = str_cat(more, " opset_import { version: ", opset, " } graph { name: 'g' ", graph, " }");
  if (!google::protobuf::TextFormat::ParseFromString(text, &proto))
    throw InternalError("a test's model is not valid text: " + text);
  return Model::from_bytes(proto.SerializeAsString());
}

std::string declare(const std::string& role, const std::string& name, const std::vector<std::string>& dims,
                    int onnx_type) {
  std::string shape;
  for (const std::string& dim : dims)
    shape += parse_integer(dim) ? str_cat("dim { dim_value: ", dim, " } ") : str_cat("dim { dim_param: '", dim, "' } ");
  return str_cat(role, " { name: '", name, "' type { tensor_type { elem_type: ", onnx_type, " shape { ", shape,
                 "} } } } ");
}

std::string node(const std::string& type, const std::string& inputs, const std::string& outputs,
                 const std::string& more) {
  std::string text = str_cat("node { op_type: '", type, "' ");
  if (!inputs.empty())
    for (const std::string_view name : split(inputs, ',')) text += str_cat("input: '", name, "' ");
  for (const std::string_view name : split(outputs, ',')) text += str_cat("output: '", name, "' ");
  return text + more + " } ";
}

std::string subgraph(const std::string& name, const std::string& inputs, const std::string& nodes,
                     const std::string& outputs) {
  std::string text = str_cat("attribute { name: '", name, "' type: GRAPH g { name: 'b' ", nodes);
  for (const auto& [role, names] : {std::pair{"input", inputs}, {"output", outputs}})
    for (const std::string_view each : split(names, ','))
      if (!each.empty()) text += str_cat(role, " { name: '", each, "' } ");
  return text + "} } ";
}

std::string int_attribute(const std::string& name, std::int64_t value) {
  return str_cat("attribute { name: '", name, "' type: INT i: ", value, " } ");
}

std::string int_list(const std::string& name, const Shape& values) {
  return str_cat("initializer { name: '", name, "' data_type: 7 dims: ", values.size(), " int64_data: [",
                 join(values, ","), "] } ");
}

std::string scalar_weight(const std::string& name, double value, DataType dtype) {
  const char* field = dtype == DataType::kFloat32 ? "1 float_data: "
                      : dtype == DataType::kInt64 ? "7 int64_data: "
                                                  : "9 int32_data: ";
  return str_cat("initializer { name: '", name, "' data_type: ", field, value, " } ");
}

}  // namespace tilecheck::suite
