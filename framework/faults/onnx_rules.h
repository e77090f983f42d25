// What ONNX's own library knows of its ops. Our shape rules take more than the standard allows, so it is this that
// keeps a model valid. The library stops at opset 17.
#pragma once

#include "faults/specimen.h"

namespace tilecheck::faults {

inline constexpr int kNewestCheckedOpset = 17;

struct Parameter {
  std::string name{};
  std::string type_variable{};  // Parameters with the same one have the same element type.
  std::vector<DataType> types{};
  bool is_optional = false;
};

enum class AttributeKind : std::uint8_t { kInteger, kReal, kOther };

struct AttributeRule {
  std::string name{};
  AttributeKind kind = AttributeKind::kOther;
  bool is_required = false;
};

struct Signature {
  std::vector<Parameter> inputs{};
  bool repeats_last_input = false;
  int most_outputs = 1;
  std::vector<AttributeRule> attributes{};
};

// Whether the library knows the op in any version.
bool has_onnx_schema(const std::string& type);
// Nothing if this opset lacks the op, or has retired it.
std::optional<Signature> onnx_signature(const std::string& type, int opset);

// Rewrites a generated op as its model's opset spells it, for which it may need a new weight.
void respell(Op& op, Case& home);

// ONNX's checker, with strict inference of types and shapes. Of a later opset, it sees each op that it knows, as 17
// would spell it.
bool is_valid_onnx(const Specimen& specimen);

}  // namespace tilecheck::faults
