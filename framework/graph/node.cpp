#include "graph/node.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/text.h"
#include "core/work.h"
#include "graph/bounds.h"

namespace tilecheck {
namespace {

constexpr std::int64_t kMaxShapeValues = 1 << 20;

template <class T>
const T* find_attribute(const Node& node, std::string_view name, const char* kind) {
  const auto found = node.attributes.find(name);
  if (found == node.attributes.end()) return nullptr;
  if (const T* value = std::get_if<T>(&found->second)) return value;
  node.fail(str_cat("attribute ", quote(name), " must be ", kind));
}

template <class T>
T attribute_or(const Node& node, std::string_view name, const char* kind, std::optional<T> fallback) {
  if (const T* value = find_attribute<T>(node, name, kind)) return *value;
  if (!fallback) node.fail(str_cat("attribute ", quote(name), " is missing"));
  return *std::move(fallback);
}

std::string with_input_types(const Node& node, const char* what) {
  std::vector<std::string> types;
  for (const Value* value : node.inputs)
    if (value != nullptr)
      types.push_back(str_cat(value->name, value->is_bounded ? " is at most " : " is ", value->type));
  return str_cat(what, "; ", join(types, ", "));
}

std::string advice_on_bounds(const Node& node) {
  std::set<std::string> flags;
  for (const Value* input : node.inputs)
    if (const Value* source = input != nullptr && input->is_bounded ? source_of_bound(*input) : nullptr)
      flags.insert(str_cat("--bound ", source->name, "=N"));
  return flags.empty() ? "" : "if the sizes agree in every run, make their bounds agree with " + join(flags, " or ");
}

}  // namespace

std::optional<double> Value::scalar() const {
  if (!constant || constant->needs_files() || type.elements() != 1) return std::nullopt;
  return constant->get().values()[0];
}

std::string attribute_text(const Attribute& attribute) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (std::is_same_v<T, Tensor>) {
          return value.elements() == 1 ? str_cat(value.type(), " ", value.values()[0]) : to_string(value.type());
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return str_cat(value);
        } else {
          return "[" + join(value, " ") + "]";
        }
      },
      attribute);
}

std::string Activation::op_type() const {
  constexpr std::array kTypes{"", "Relu", "LeakyRelu", "Clip", "Sigmoid", "Tanh", "Gelu", "Gelu"};
  return kTypes[static_cast<int>(kind)];
}

std::int64_t Activation::flops_per_element() const {
  switch (kind) {
    case Kind::kNone: return 0;
    case Kind::kGelu:
    case Kind::kGeluTanh: return work::kGelu;
    case Kind::kSigmoid:
    case Kind::kTanh: return work::kTranscendental;
    default: return work::kSimple;
  }
}

const TensorType& Node::input(std::size_t i) const {
  if (!has_input(i)) fail(str_cat("input ", i, " is missing"));
  return inputs[i]->type;
}

bool Node::understood() const {
  const auto typed = [](const Value* value) { return value == nullptr || value->typed; };
  return def != nullptr && std::ranges::all_of(inputs, typed) && std::ranges::all_of(outputs, typed);
}

std::int64_t Node::integer(std::string_view attribute, std::optional<std::int64_t> fallback) const {
  return attribute_or(*this, attribute, "an integer", fallback);
}

float Node::real(std::string_view attribute, float fallback) const {
  return attribute_or<float>(*this, attribute, "a float", fallback);
}

std::string Node::text(std::string_view attribute, std::optional<std::string> fallback) const {
  return attribute_or(*this, attribute, "a string", std::move(fallback));
}

Shape Node::integers(std::string_view attribute, Shape fallback) const {
  return attribute_or<Shape>(*this, attribute, "a list of integers", std::move(fallback));
}

std::vector<float> Node::reals(std::string_view attribute) const {
  return attribute_or<std::vector<float>>(*this, attribute, "a list of floats", std::vector<float>{});
}

std::vector<std::string> Node::texts(std::string_view attribute) const {
  return attribute_or<std::vector<std::string>>(*this, attribute, "a list of strings", std::vector<std::string>{});
}

Tensor Node::tensor(std::string_view attribute) const {
  return attribute_or<Tensor>(*this, attribute, "a tensor", std::nullopt);
}

std::string Node::choice(std::string_view attribute, const std::vector<std::string>& choices) const {
  std::string value = text(attribute, choices.front());
  if (std::ranges::find(choices, value) == choices.end())
    unsupported(str_cat(attribute, " ", quote(value), " is not supported"), suggest(value, choices));
  return value;
}

Tensor Node::constant(std::size_t i) const {
  if (input(i).elements() > kMaxShapeValues) unsupported(str_cat("input ", i, " is too large to describe a shape"));
  if (inputs[i]->constant) return inputs[i]->constant->get();
  const bool can_be_bounded = has_role(*this, i, &InputRoles::statics) && !def->is_composite();
  if (can_be_bounded && inputs[i]->at_bound) return inputs[i]->at_bound->get();
  const Value& data = deciding_data(*inputs[i]);
  unsupported(str_cat("the shape of its result depends on the data in ", quote(data.name)),
              can_be_bounded && data.type.elements() == 1 && data.type.dtype != DataType::kBool
                  ? str_cat("give the greatest value that it can have with --bound ", data.name, "=N")
                  : "make that tensor a constant, or cut the model before this op");
}

std::optional<Shape> Node::integers_from(std::string_view attribute, std::size_t input) const {
  if (has_input(input)) return integers_of(constant(input));
  return has(attribute) ? std::optional(integers(attribute)) : std::nullopt;
}

int Node::axis(std::int64_t value, std::size_t rank) const {
  const auto count = static_cast<std::int64_t>(rank);
  if (value < -count || value >= count) fail(str_cat("axis ", value, " is out of range for rank ", rank));
  return static_cast<int>(value < 0 ? value + count : value);
}

std::string Node::describe() const { return str_cat("op ", quote(name), " (", type, ")"); }

void Node::fail(std::string what, std::string fix) const {
  throw InvalidOpError({.where = describe(), .what = std::move(what), .fix = std::move(fix)});
}

void Node::require(bool condition, const char* what) const {
  if (!condition) fail(with_input_types(*this, what), advice_on_bounds(*this));
}

void Node::unsupported(std::string what, std::string fix) const {
  throw UnsupportedError({.where = describe(), .what = std::move(what), .fix = std::move(fix)});
}

void Node::require_supported(bool condition, const char* what) const {
  if (!condition) unsupported(with_input_types(*this, what));
}

}  // namespace tilecheck
