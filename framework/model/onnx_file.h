// Parsing an ONNX file safely, and reading the parts that our version of its schema does not know.
#pragma once

#include <onnx/onnx_pb.h>
#include <tilecheck/model.h>

#include <optional>

namespace tilecheck {

std::string origin_of(const Model& model);  // For errors.

// Refuses what is not a whole model, saying why.
void parse_onnx(const Model& model, onnx::ModelProto& proto);

// The contents of each occurrence of a field that is newer than our schema.
std::vector<std::string> newer_fields(const google::protobuf::Message& message, int number);
std::string newer_field(const google::protobuf::Message& message, int number);  // The first, or "".

bool is_fixed(const onnx::TensorShapeProto::Dimension& dim);
std::string declared_shape(const onnx::TensorShapeProto& shape);  // "[batch,3,?]"

// What an exporter recorded of where a node came from.
std::string module_path(const onnx::NodeProto& node);
std::string source_location(const onnx::NodeProto& node);

}  // namespace tilecheck
