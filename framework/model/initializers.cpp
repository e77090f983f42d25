#include "model/initializers.h"

#include <algorithm>

#include "core/npy.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "model/onnx_file.h"
#include "model/onnx_tensor.h"

namespace tilecheck {
namespace {

Tensor suited_to(const onnx::ValueInfoProto& input, const Tensor& given) {
  const auto& declared = input.type().tensor_type();
  const std::optional<DataType> dtype = data_type_from_onnx(declared.elem_type());
  Tensor value = dtype && given.dtype() == npy_type(*dtype) ? given.cast(*dtype) : given;
  const auto agrees = [](const onnx::TensorShapeProto::Dimension& dim, std::int64_t size) {
    return !is_fixed(dim) || dim.dim_value() == size;
  };
  if (!value.defined() || declared.elem_type() != onnx_code(value.dtype()) ||
      (declared.has_shape() && !std::ranges::equal(declared.shape().dim(), value.shape(), agrees)))
    throw InputError(
        {.what = str_cat("the input ", quote(input.name()), " must be ", onnx_type_name(declared.elem_type()),
                         declared_shape(declared.shape()), ", but is ", value.type()),
         .fix = "give it that type, or leave it out to use the stored value"});
  return value;
}

}  // namespace

void replace_initializers(onnx::GraphProto& graph, const Tensors& values) {
  if (values.empty()) return;
  std::map<std::string_view, const onnx::ValueInfoProto*> inputs;
  for (const auto& input : graph.input()) inputs[input.name()] = &input;
  auto& sparse = *graph.mutable_sparse_initializer();
  for (int i = sparse.size() - 1; i >= 0; --i) {
    if (!values.contains(sparse[i].values().name())) continue;
    graph.add_initializer()->set_name(sparse[i].values().name());
    sparse.DeleteSubrange(i, 1);
  }
  std::map<std::string, onnx::TensorProto*> defaults;
  for (auto& weight : *graph.mutable_initializer())
    if (inputs.contains(weight.name())) defaults[weight.name()] = &weight;
  for (const auto& [name, value] : values) {
    if (!defaults.contains(name))
      throw InputError({.what = quote(name) + " is not an initializer that the model also lists as an input",
                        .fix = "only those can be given another value"});
    onnx::TensorProto& weight = *defaults[name];
    weight.Clear();
    weight.set_name(name);
    write_tensor(weight, suited_to(*inputs[name], value));
  }
}

Model with_initializers(const Model& model, const Tensors& values) {
  if (values.empty()) return model;
  onnx::ModelProto proto;
  parse_onnx(model, proto);
  replace_initializers(*proto.mutable_graph(), values);
  return Model::from_bytes(proto.SerializeAsString(), model.folder());
}

}  // namespace tilecheck
