#include "graph/op_def.h"

#include <algorithm>
#include <array>

#include "core/elements.h"
#include "core/text.h"
#include "core/work.h"

namespace tilecheck {
namespace {

// Far above any real op, and low enough that sums over a graph cannot overflow.
constexpr std::int64_t kMaxOpFlops = std::int64_t{1} << 56;

using OpVersions = std::map<int, OpDef>;  // By `since`.

// By qualified name.
std::map<std::string, OpVersions, std::less<>>& op_registry() {
  static std::map<std::string, OpVersions, std::less<>> ops;
  return ops;
}

void register_op(OpDef op) {
  const std::string name = op.qualified_name();
  const int since = op.since;
  if (!op_registry()[name].emplace(since, std::move(op)).second)
    throw InternalError(str_cat("the op ", name, " is defined twice for version ", since));
}

const OpDef& definition_at(const OpVersions& versions, int version) {
  const auto newer = versions.upper_bound(version);
  return newer == versions.begin() ? newer->second : std::prev(newer)->second;
}

constexpr std::array kOnnxTypeNames{
    "UNDEFINED", "FLOAT",      "UINT8",      "INT8",         "UINT16",         "INT16",      "INT32",
    "INT64",     "STRING",     "BOOL",       "FLOAT16",      "DOUBLE",         "UINT32",     "UINT64",
    "COMPLEX64", "COMPLEX128", "BFLOAT16",   "FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ",
    "UINT4",     "INT4",       "FLOAT4E2M1", "FLOAT8E8M0",   "UINT2",          "INT2"};
// In the order of DataType.
constexpr std::array kOnnxCodes{1, 10, 16, 11, 3, 5, 6, 7, 2, 4, 12, 13, 9, 22, 21, 26, 25, 17, 18, 19, 20, 24, 23};

}  // namespace

bool OpDef::takes_attribute(std::string_view attribute) const {
  // ONNX leaves names that start with two underscores to tools. The oldest opsets hint at working in place.
  return is(kAnyAttributes) || attribute.starts_with("__") || attribute == "consumed_inputs" ||
         std::ranges::find(attributes, attribute) != attributes.end();
}

std::string OpDef::qualified_name() const { return qualified_op_name(domain, name); }

OpDef OpDef::with(const std::vector<std::string>& more_attributes) && {
  attributes.insert(attributes.end(), more_attributes.begin(), more_attributes.end());
  return std::move(*this);
}

OpDef OpDef::with_traits(unsigned more_traits) && {
  traits |= more_traits;
  return std::move(*this);
}

OpDef OpDef::also_in_onnxruntime() && {
  also_in.emplace_back(kOnnxRuntimeDomain);
  return std::move(*this);
}

OpFamily::OpFamily(const std::string& family, std::vector<OpDef> ops) {
  for (OpDef& op : ops) {
    op.family = family;
    if (op.kernel.empty()) op.kernel = op.qualified_name();
    for (const std::string& domain : op.also_in) {
      OpDef twin = op;
      twin.domain = domain;
      twin.since = 1;
      register_op(std::move(twin));
    }
    register_op(std::move(op));
  }
}

std::string qualified_op_name(std::string_view domain, std::string_view name) {
  return domain.empty() ? std::string(name) : str_cat(domain, ".", name);
}

const OpDef* find_op_def(std::string_view domain, std::string_view name, int version) {
  const auto found = op_registry().find(qualified_op_name(domain, name));
  if (found == op_registry().end()) return nullptr;
  const OpDef& def = definition_at(found->second, version);
  return def.domain == domain ? &def : nullptr;
}

const OpDef& require_op_def(std::string_view type, int opset, Composites composites) {
  const auto will_do = [&](const OpDef& def) { return composites == Composites::kAllowed || !def.is_composite(); };
  if (const auto found = op_registry().find(type); found != op_registry().end()) {
    const bool is_standard = found->second.begin()->second.domain.empty();
    if (const OpDef& def = definition_at(found->second, is_standard ? opset : kAnyNumber); will_do(def)) return def;
  }
  std::vector<std::string> known;
  for (const OpDef* def : all_op_defs())
    if (will_do(*def)) known.push_back(def->qualified_name());
  throw UnsupportedError({.what = "the op type " + quote(type) + " is not supported", .fix = suggest(type, known)});
}

std::vector<const OpDef*> all_op_defs() {
  std::vector<const OpDef*> ops;
  for (const auto& [name, versions] : op_registry())
    if (const OpDef& def = definition_at(versions, kAnyNumber); !def.is(kQuantisedForm)) ops.push_back(&def);
  return ops;
}

bool has_role(const Node& node, std::size_t input, std::vector<int> InputRoles::* role) {
  return node.def != nullptr && std::ranges::count(node.def->roles.*role, input) > 0;
}

bool reads_input(const Node& node, std::size_t i) {
  return node.has_input(i) && !is(node, kShapeOnly) && !has_role(node, i, &InputRoles::statics) &&
         !has_role(node, i, &InputRoles::types_only);
}

bool is_of_type(const NodeInfo& node, std::string_view type) {
  if (node.domain.empty()) return node.type == type;
  if (type != node.type) return type == qualified_op_name(node.domain, node.type);
  const OpDef* standard = find_op_def("", type);
  return standard == nullptr || standard->is_composite();  // A composite is never a node.
}

void check_input_count(const Node& node) {
  const OpDef& def = *node.def;
  const auto count = std::ssize(node.inputs);
  if (count < def.min_inputs || count > def.max_inputs)
    node.fail(
        str_cat("has ", count, " inputs, but takes ",
                count < def.min_inputs ? str_cat("at least ", def.min_inputs) : str_cat("at most ", def.max_inputs)));
  for (int i = 0; i < def.min_inputs; ++i) node.input(i);
}

Types infer_types(const Node& node) {
  check_input_count(node);
  if (node.outputs.empty()) node.fail("has no output");
  Types types = node.def->infer(node);
  if (types.size() < node.outputs.size())
    node.fail(str_cat("has ", node.outputs.size(), " outputs, but gives at most ", types.size()));
  types.resize(node.outputs.size());
  for (const TensorType& type : types)
    if (const auto problem = shape_problem(type.shape)) node.unsupported("its result " + *problem);
  return types;
}

OpCost cost_of(const Node& node) {
  if (node.def == nullptr) return {.unknown = "is not supported"};
  if (!node.understood()) return {.unknown = "follows an op that is not supported"};
  if (!node.def->cost) return {.unknown = "has no cost rule"};
  OpCost cost = node.def->cost(node);
  if (cost.flops.count() > kMaxOpFlops) node.unsupported("is too large: it takes more than 2^56 FLOPs");
  cost.flops += Flops{node.output().elements() * node.activation.flops_per_element()};
  if (cost.bytes) return cost;
  Bytes bytes;
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    if (reads_input(node, i)) bytes += node.input(i).bytes();
  for (const Value* output : node.outputs) bytes += output->type.bytes();
  cost.bytes = is(node, kView) ? Bytes{} : bytes;
  return cost;
}

Types same_as_input(const Node& node) { return {node.input(0)}; }
OpCost no_arithmetic(const Node& /*node*/) { return {}; }
bool always(const Node& /*node*/) { return true; }

std::function<OpCost(const Node&)> per_output_element(std::int64_t flops) {
  return [flops](const Node& node) { return OpCost{.flops = Flops{flops * node.output().elements()}}; };
}

std::function<OpCost(const Node&)> per_input_element(std::int64_t flops) {
  return [flops](const Node& node) { return OpCost{.flops = Flops{flops * node.input(0).elements()}}; };
}

OpCost cost_of_macs(std::int64_t macs) { return {.flops = Flops{work::times(2, macs)}, .macs = macs}; }

Shape broadcast_shapes(const Node& node, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t i = 1; i <= shorter.size(); ++i) {
    std::int64_t& dim = result[result.size() - i];
    const std::int64_t other = shorter[shorter.size() - i];
    node.require(dim == other || dim == 1 || other == 1, "the shapes do not broadcast");
    if (dim == 1) dim = other;
  }
  return result;
}

void require_broadcasts_to(const Node& node, std::size_t input, const Shape& shape) {
  if (node.has_input(input) && broadcast_shapes(node, shape, node.shape(input)) != shape)
    node.fail(str_cat(quote(node.inputs[input]->name), " is ", node.input(input), ", which does not broadcast to ",
                      shape_text(shape)));
}

void require_floating(const Node& node, std::size_t input) {
  node.require(is_floating(node.input(input).dtype), "needs floating-point values");
}

void require_integers(const Node& node, std::size_t input) {
  if (is_floating(node.input(input).dtype) || node.input(input).dtype == DataType::kBool)
    node.fail(str_cat(quote(node.inputs[input]->name), " must hold integers, but is ", node.input(input)));
}

void require_same_dtype(const Node& node, std::initializer_list<int> inputs) {
  for (const int i : inputs)
    node.require(!node.has_input(i) || node.input(i).dtype == node.input(*inputs.begin()).dtype,
                 "the element types differ");
}

std::optional<DataType> data_type_from_onnx(std::int64_t code) {
  const auto* const found = std::ranges::find(kOnnxCodes, code);
  return found == kOnnxCodes.end() ? std::nullopt : std::optional(static_cast<DataType>(found - kOnnxCodes.begin()));
}

int onnx_code(DataType type) { return kOnnxCodes[static_cast<int>(type)]; }

std::string onnx_type_name(std::int64_t code) {
  return code >= 0 && code < std::ssize(kOnnxTypeNames) ? kOnnxTypeNames[code] : str_cat("number ", code);
}

DataType data_type_attribute(const Node& node, std::string_view name, std::optional<DataType> fallback) {
  if (fallback && node.integer(name, 0) == 0) return *fallback;
  const auto type = data_type_from_onnx(node.integer(name));
  if (!type) node.unsupported("the element type " + onnx_type_name(node.integer(name)) + " is not supported");
  return *type;
}

}  // namespace tilecheck
