// ONNX's tensors as constants. External data is mapped when first needed, and never from outside the model's folder.
#pragma once

#include <onnx/onnx_pb.h>
#include <tilecheck/model.h>

#include "core/files.h"
#include "graph/constant.h"

namespace tilecheck {

class TensorReader {
 public:
  explicit TensorReader(const Model& model);
  // Takes the proto's bytes without a copy. The same proto gives the same constant again.
  ConstantPtr read(const onnx::TensorProto& proto);
  // In its dense form, which is made only when its values are asked for.
  ConstantPtr read(const onnx::SparseTensorProto& proto);

  struct Files;

 private:
  ConstantPtr read_external(const onnx::TensorProto& proto, const TensorType& type) const;

  std::shared_ptr<Files> files_;
  std::map<const onnx::TensorProto*, ConstantPtr> read_;
};

void write_tensor(onnx::TensorProto& proto, const Tensor& tensor);

}  // namespace tilecheck
