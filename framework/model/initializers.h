// An initializer that an ONNX model also lists as an input is a default, which the caller may replace.
#pragma once

#include <tilecheck/model.h>
#include <tilecheck/tensor.h>

namespace onnx {
class GraphProto;
}

namespace tilecheck {

// Throws InputError unless each value is for such an initializer, and suits the input's declared type.
void replace_initializers(onnx::GraphProto& graph, const Tensors& values);

// The same for a device that reads the model's bytes itself.
Model with_initializers(const Model& model, const Tensors& values);

}  // namespace tilecheck
