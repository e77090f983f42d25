// Short ways to build, compile and run models in tests.
#pragma once

#include <tilecheck/builder.h>
#include <tilecheck/session.h>

#include "support/support.h"

namespace tilecheck::suite {

inline TensorType f32(Shape shape) { return {DataType::kFloat32, std::move(shape)}; }
inline TensorType f16(Shape shape) { return {DataType::kFloat16, std::move(shape)}; }
inline Tensor floats(Shape shape, const std::vector<double>& values) { return {f32(std::move(shape)), values}; }
inline Tensor ints(const std::vector<double>& values) { return {{DataType::kInt64, {std::ssize(values)}}, values}; }
inline Tensor scalar(double value, DataType dtype = DataType::kFloat32) { return {{dtype, {}}, std::vector{value}}; }

// A model that does not fit still gives its report.
Report compile(const Model& model, const Options& options = {}, const std::string& device = "ipu-model");
// On the cpu device, with seeded values for the inputs that are not given.
Tensors run(const Model& model, Tensors inputs = {}, const Options& options = {});
std::vector<std::string> op_types(const Report& report);

// A model in protobuf's text format: the inside of its graph, and any other fields.
Model onnx_text(const std::string& graph, int opset = 17, const std::string& more = "ir_version: 8");
// For those: `input { name: "x" ... }`. A dimension that is not a number is a symbol.
std::string declare(const std::string& role, const std::string& name, const std::vector<std::string>& dims = {},
                    int onnx_type = 1);
// `node { ... }`, with comma-separated inputs and outputs.
std::string node(const std::string& type, const std::string& inputs, const std::string& outputs,
                 const std::string& more = "");

// An attribute that holds a graph, with comma-separated inputs and outputs.
std::string subgraph(const std::string& name, const std::string& inputs, const std::string& nodes,
                     const std::string& outputs);
std::string int_attribute(const std::string& name, std::int64_t value);
// An initializer of int64, with one dimension; and a scalar of float32, int64 or bool.
std::string int_list(const std::string& name, const Shape& values);
std::string scalar_weight(const std::string& name, double value, DataType dtype = DataType::kFloat32);

// The same seed gives the same graph, of the ops that passes rewrite and the planner treats differently.
Model random_model(std::uint64_t seed);

}  // namespace tilecheck::suite
