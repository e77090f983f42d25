// An op that has taken in the DequantizeLinear before each of its operands, and perhaps the QuantizeLinear after it. It
// keeps its type's name, in a domain of our own, and computes exactly what those ops did.
#pragma once

#include <array>

#include "graph/graph.h"
#include "graph/op_def.h"

namespace tilecheck {

inline constexpr const char* kOwnDomain = "tilecheck";
inline constexpr const char* kQuantisedFormKernel = "quantised form";

// Its inputs are three operands, then a scale and a zero point for each of those and for the result. Any may be
// omitted.
inline constexpr std::size_t kQuantisedOperands = 3;
inline constexpr std::size_t kQuantisedResult = kQuantisedOperands;
inline constexpr std::size_t kQuantisedFormInputs = 11;
constexpr std::size_t scale_input(std::size_t operand) { return kQuantisedOperands + (2 * operand); }

// How the form holds one of these attributes of an operand's DequantizeLinear.
inline constexpr std::array kDequantiserAttributes{"axis", "block_size"};
std::string operand_attribute(std::size_t operand, std::string_view attribute);

// Adds the ops that it stands for to a graph, of which `inputs` are values. Gives their result.
Value& add_quantised_parts(const NodeInfo& form, const std::vector<Value*>& inputs, Graph& graph, const Node* before);
// Those ops as a graph of their own. Its inputs are those of the form's that are not constant.
Graph quantised_parts(const Node& form);

}  // namespace tilecheck
