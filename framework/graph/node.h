// The IR: ops and the values between them. A node keeps the attributes and the opset that it was written with.
#pragma once

#include <tilecheck/attributes.h>
#include <tilecheck/error.h>

#include <list>
#include <memory_resource>
#include <optional>

#include "graph/constant.h"

namespace tilecheck {

class Graph;
struct Node;
struct OpDef;

// One input of one node.
struct Use {
  Node* node;
  std::uint32_t input;
};

struct Value {
  std::string name;
  TensorType type;
  bool typed = true;       // False downstream of an op that is not understood.
  ConstantPtr constant{};  // Set whenever the value is known, even if a node still computes it.
  Node* producer = nullptr;
  std::pmr::vector<Use> users{};                   // In no particular order.
  std::pmr::vector<std::uint32_t> output_slots{};  // Which of the graph's outputs it is.
  std::uint32_t id = 0;                            // Dense, and unique in its graph: see ValueMap.
  bool is_generated = false;                       // A weight that we made, and that the model does not store.
  bool is_bounded = false;                         // Its shape is the largest that it can have: see bounds.h.
  ConstantPtr at_bound{};  // If it is worked out from sizes that depend on data: its value when those are greatest.

  bool is_weight() const { return constant && producer == nullptr; }
  bool is_output() const { return !output_slots.empty(); }
  bool is_unused() const { return users.empty() && !is_output(); }
  bool has_one_use() const { return users.size() == 1 && !is_output(); }
  // The value, if it is one number that a pass may look at.
  std::optional<double> scalar() const;
};

std::string attribute_text(const Attribute& attribute);

// An element-wise function that another op applies to its result.
struct Activation {
  enum class Kind : std::uint8_t { kNone, kRelu, kLeakyRelu, kClip, kSigmoid, kTanh, kGelu, kGeluTanh };
  Kind kind = Kind::kNone;
  float alpha = 0;  // LeakyRelu's slope, or Clip's least value.
  float beta = 0;   // Clip's greatest value.

  explicit operator bool() const { return kind != Kind::kNone; }
  std::string op_type() const;
  std::int64_t flops_per_element() const;
};

// The names of the model's ops that a node stands for. They may repeat. A list, so that a rewrite can splice them.
using Sources = std::list<std::string>;

// The rewrites that the model's author has forbidden on one op.
struct Exemptions {
  bool from_in_place = false;
  bool from_removal = false;  // As a copy or a view that changes nothing.
};

// All of a node but its connections.
struct NodeInfo {
  std::string name{};  // Unique in the model.
  std::string type{};
  std::string domain{};        // Empty for ONNX's own ops.
  const OpDef* def = nullptr;  // Null if the op is not understood.
  int opset = 0;               // The version of its domain.
  Attributes attributes{};
  // The bodies of If and Loop. Their last inputs stand for outer values, which are the node's last inputs.
  std::vector<std::shared_ptr<const Graph>> bodies{};
  Sources sources{};
  std::string module{};
  std::string location{};
  Activation activation{};
  int in_place = -1;  // The input whose memory its output takes.
  Exemptions exemptions{};
  // The op that it is a part of, if that was written out as several: a composite, a Scan or an unrolled Loop.
  std::shared_ptr<const NodeInfo> whole{};
};

// An op cannot work on the inputs and attributes that it has, in any runtime.
class InvalidOpError : public InputError {
 public:
  using InputError::InputError;
};

// The getters throw InputError, naming the node, where the model is at fault.
struct Node : NodeInfo {
  std::vector<Value*> inputs{};   // Null for an omitted optional input.
  std::vector<Value*> outputs{};  // Null only in the node that a composition is given, for a result that is not wanted.
  std::pmr::list<Node>::iterator position{};
  std::pmr::vector<std::uint32_t> use_positions{};  // For each input, where this node is among its users.

  bool has_input(std::size_t i) const { return i < inputs.size() && inputs[i] != nullptr; }
  bool has_output(std::size_t i) const { return i < outputs.size() && outputs[i] != nullptr; }
  const TensorType& input(std::size_t i) const;
  const Shape& shape(std::size_t i) const { return input(i).shape; }
  const TensorType& output(std::size_t i = 0) const { return outputs[i]->type; }
  bool understood() const;  // It has a definition, and all its values have types.

  bool has(std::string_view attribute) const { return attributes.contains(attribute); }
  std::int64_t integer(std::string_view attribute, std::optional<std::int64_t> fallback = std::nullopt) const;
  float real(std::string_view attribute, float fallback) const;
  std::string text(std::string_view attribute, std::optional<std::string> fallback = std::nullopt) const;
  Shape integers(std::string_view attribute, Shape fallback = {}) const;
  std::vector<float> reals(std::string_view attribute) const;
  std::vector<std::string> texts(std::string_view attribute) const;
  Tensor tensor(std::string_view attribute) const;
  // A text attribute that must be one of `choices`; the first is its default.
  std::string choice(std::string_view attribute, const std::vector<std::string>& choices) const;

  // The value of an input that decides a shape, and so must not depend on data, or must have a bound.
  Tensor constant(std::size_t i) const;
  // A list that older opsets give as an attribute and newer ones as an input.
  std::optional<Shape> integers_from(std::string_view attribute, std::size_t input) const;
  // An axis that may count from the end, as an index below `rank`.
  int axis(std::int64_t value, std::size_t rank) const;

  std::string describe() const;  // "op 'fc2' (MatMul)"
  [[noreturn]] void fail(std::string what, std::string fix = "") const;
  void require(bool condition, const char* what) const;  // The message gains the inputs' types.
  // For an op that may be valid, but is beyond us. These throw UnsupportedError.
  [[noreturn]] void unsupported(std::string what, std::string fix = "") const;
  void require_supported(bool condition, const char* what) const;
};

}  // namespace tilecheck
