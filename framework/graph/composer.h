// What a composite op is written with: each call adds a simpler op to the graph, and gives its result.
#pragma once

#include <functional>

#include "graph/node.h"

namespace tilecheck {

using Values = std::vector<Value*>;

class Composer {
 public:
  // The version of ONNX's own domain that the ops must be written in.
  virtual int opset() const = 0;
  virtual Value* constant(ConstantPtr value) = 0;
  // The results have their types already.
  virtual Values add_with_outputs(int outputs, const OpDef& def, Values inputs, Attributes attributes) = 0;

  Value* add(const OpDef& def, Values inputs, Attributes attributes);
  // The type is qualified by its domain, unless it is one of ONNX's own.
  Value* op(std::string_view type, Values inputs, Attributes attributes = {});
  Values op_with_outputs(int outputs, std::string_view type, Values inputs, Attributes attributes = {});

  // Constants.
  Value* scalar(DataType dtype, double value);
  Value* integers(const Shape& values);
  Value* counting(std::int64_t count);  // 0, 1, 2 and so on, as int64.
  // Each element is worked out from its row-major position, when it is first needed.
  Value* table(const TensorType& type, std::function<double(std::int64_t)> element);

  // These write an op as the opset spells it, and none where it would change nothing.
  Value* reshape(Value* value, const Shape& shape);
  Value* transpose(Value* value, const Shape& permutation);
  Value* unsqueeze(Value* value, const Shape& axes);
  Value* slice(Value* value, std::int64_t axis, std::int64_t begin, std::int64_t end, std::int64_t step = 1);
  Value* concat(Values parts, std::int64_t axis);
  Value* filled(const TensorType& type, double value);
  Value* cast(Value* value, DataType dtype);
  Value* times(Value* value, double factor);
  Value* plus(Value* value, Value* addend);  // The addend may be null.
  Value* reduce(std::string_view type, Value* value, const Shape& axes, bool keep_dims = true);
  Value* softmax(std::string_view type, Value* value, int axis);  // Softmax or LogSoftmax, along that axis alone.

 protected:
  ~Composer() = default;
};

// For an input that is omitted, the first throws and the second gives null.
Value* required_input(const Node& node, std::size_t i);
inline Value* optional_input(const Node& node, std::size_t i) { return node.has_input(i) ? node.inputs[i] : nullptr; }
// Those of a node's attributes that have these names.
Attributes attributes_named(const Node& node, const std::vector<std::string>& names);

}  // namespace tilecheck
