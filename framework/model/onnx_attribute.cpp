#include "model/onnx_attribute.h"

#include "core/text.h"
#include "graph/op_def.h"

namespace tilecheck {
namespace {

using onnx::AttributeProto;

// Files of IR 1 leave an attribute's type unset.
AttributeProto::AttributeType type_of(const AttributeProto& proto) {
  if (proto.type() != AttributeProto::UNDEFINED) return proto.type();
  return proto.has_i()             ? AttributeProto::INT
         : proto.has_f()           ? AttributeProto::FLOAT
         : proto.has_s()           ? AttributeProto::STRING
         : proto.has_t()           ? AttributeProto::TENSOR
         : proto.floats_size() > 0 ? AttributeProto::FLOATS
                                   : AttributeProto::INTS;
}

struct AttributeWriter {
  AttributeProto& proto;

  void operator()(std::int64_t value) const {
    proto.set_type(AttributeProto::INT);
    proto.set_i(value);
  }
  void operator()(float value) const {
    proto.set_type(AttributeProto::FLOAT);
    proto.set_f(value);
  }
  void operator()(const std::string& value) const {
    proto.set_type(AttributeProto::STRING);
    proto.set_s(value);
  }
  void operator()(const Tensor& value) const {
    proto.set_type(AttributeProto::TENSOR);
    write_tensor(*proto.mutable_t(), value);
  }
  void operator()(const Shape& values) const {
    proto.set_type(AttributeProto::INTS);
    proto.mutable_ints()->Add(values.begin(), values.end());
  }
  void operator()(const std::vector<float>& values) const {
    proto.set_type(AttributeProto::FLOATS);
    proto.mutable_floats()->Add(values.begin(), values.end());
  }
  void operator()(const std::vector<std::string>& values) const {
    proto.set_type(AttributeProto::STRINGS);
    for (const std::string& value : values) proto.add_strings(value);
  }
};

}  // namespace

std::optional<Attribute> read_attribute(const AttributeProto& proto, TensorReader& tensors) {
  switch (type_of(proto)) {
    case AttributeProto::INT: return proto.i();
    case AttributeProto::FLOAT: return proto.f();
    case AttributeProto::STRING: return clean_utf8(proto.s());
    case AttributeProto::INTS: return Shape(proto.ints().begin(), proto.ints().end());
    case AttributeProto::FLOATS: return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case AttributeProto::STRINGS: return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case AttributeProto::TENSOR: return tensors.read(proto.t())->get();
    default: return std::nullopt;
  }
}

void write_attribute(AttributeProto& proto, const std::string& name, const Attribute& attribute) {
  proto.set_name(name);
  std::visit(AttributeWriter{proto}, attribute);
}

void declare_value(onnx::ValueInfoProto& proto, const std::string& name, const TensorType& type) {
  proto.set_name(name);
  auto& tensor = *proto.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(onnx_code(type.dtype));
  auto& shape = *tensor.mutable_shape();
  for (const std::int64_t size : type.shape) {
    auto& dim = *shape.add_dim();
    if (size >= 0) dim.set_dim_value(size);
  }
}

}  // namespace tilecheck
