// Attributes and declared types, from and to ONNX's messages.
#pragma once

#include <tilecheck/attributes.h>

#include <optional>

#include "model/onnx_tensor.h"

namespace tilecheck {

// Nothing for a kind that Attribute lacks, such as a graph.
std::optional<Attribute> read_attribute(const onnx::AttributeProto& proto, TensorReader& tensors);
void write_attribute(onnx::AttributeProto& proto, const std::string& name, const Attribute& attribute);

// A negative size is written as unknown.
void declare_value(onnx::ValueInfoProto& proto, const std::string& name, const TensorType& type);

}  // namespace tilecheck
