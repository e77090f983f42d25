#include "graph/composer.h"

#include "graph/op_def.h"

namespace tilecheck {

Value* Composer::op(std::string_view type, std::vector<Value*> inputs, Attributes attributes) {
  return add(require_op_def(type, opset()), std::move(inputs), std::move(attributes));
}

Value* Composer::scalar(DataType dtype, double value) {
  return constant(make_constant(Tensor({dtype, {}}, std::vector{value})));
}

Value* Composer::integers(const Shape& values) { return constant(make_constant(integer_tensor(values))); }

Value* Composer::reshape(Value* value, const Shape& shape) {
  return value->type.shape == shape ? value : op("Reshape", {value, integers(shape)});
}

}  // namespace tilecheck
