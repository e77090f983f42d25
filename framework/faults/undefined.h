// Where ONNX does not say what an op gives, so that no result of a device is wrong.
#pragma once

#include "kernels/execute.h"

namespace tilecheck::faults {

// Why, completing "op 'x' ...", or "" if the result is defined. It is asked before the op runs.
std::string why_undefined(const Node& node, const std::vector<Array>& inputs);

// Whether its last result depends on which of several equal elements it picks.
bool picks_among_equals(const Node& node);

// The op with float64 in place of the types that `widens` chooses. Inputs that decide shapes stay as they are.
std::unique_ptr<DetachedNode> retyped(const Node& node, const std::function<bool(DataType)>& widens,
                                      DataType wide = DataType::kFloat64);
// Runs it on inputs of any type.
std::vector<Array> run_as_typed(const Node& node, std::vector<Array> inputs);

bool any_element(const Array& array, const std::function<bool(double)>& holds);

}  // namespace tilecheck::faults
