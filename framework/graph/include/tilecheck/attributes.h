// The attributes of an op, as ONNX names them: {{"axis", 1}, {"perm", Shape{1, 0}}, {"alpha", 0.1F}}.
#pragma once

#include <tilecheck/tensor.h>

#include <variant>

#pragma GCC visibility push(default)
namespace tilecheck {

using Attribute =
    std::variant<std::int64_t, float, std::string, Shape, std::vector<float>, std::vector<std::string>, Tensor>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

}  // namespace tilecheck
#pragma GCC visibility pop
