// What a composite op is written with: each call adds a simpler op to the graph, and gives its result.
#pragma once

#include "graph/node.h"

namespace tilecheck {

class Composer {
 public:
  // The version of ONNX's own domain that the ops must be written in.
  virtual int opset() const = 0;
  virtual Value* constant(ConstantPtr value) = 0;
  // The result has its type already.
  virtual Value* add(const OpDef& def, std::vector<Value*> inputs, Attributes attributes) = 0;

  // The type is qualified by its domain, unless it is one of ONNX's own.
  Value* op(std::string_view type, std::vector<Value*> inputs, Attributes attributes = {});
  Value* scalar(DataType dtype, double value);
  Value* integers(const Shape& values);
  Value* reshape(Value* value, const Shape& shape);

 protected:
  ~Composer() = default;
};

}  // namespace tilecheck
