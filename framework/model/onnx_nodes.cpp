#include <algorithm>

#include <tilecheck/interrupt.h>

#include "core/format.h"
#include "core/text.h"
#include "graph/bounds.h"
#include "kernels/known_values.h"
#include "model/emitter.h"
#include "model/onnx_attribute.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

using onnx::AttributeProto;

constexpr int kMaxNesting = 64;
constexpr int kNodeOverloadField = 8, kFunctionDefaultsField = 11;

bool all_typed(const Values& values) {
  return std::ranges::all_of(values, [](const Value* value) { return value == nullptr || value->typed; });
}

void check_limits(std::size_t nodes, int depth) {
  if (depth >= kMaxNesting)
    throw ImportLimitError({.what = str_cat("functions and subgraphs are nested more than ", kMaxNesting, " deep"),
                            .fix = "check for a function that calls itself"});
  if (nodes > kMaxNodes)
    throw ImportLimitError(
        {.what = "is too large: it has more than " + plural(kMaxNodes, "op"), .fix = "split the model"});
}

// Of an op such as NonZero: whether the data that decide the size of its result are constants that are at hand.
bool has_constant_size(const Node& node) {
  const auto is_at_hand = [](const Value* input) {
    return input == nullptr || (input->constant && !input->constant->needs_files());
  };
  return !node.def->control && is_sized_by_data(node) && std::ranges::all_of(node.inputs, is_at_hand);
}

// PopART's builder marks an op with this attribute. Of its patterns, two have a counterpart among our passes.
constexpr std::string_view kExcludedPatterns = "__exclude_patterns";

Exemptions exemptions_in(const AttributeProto& patterns) {
  return {.from_in_place = std::ranges::count(patterns.strings(), "InPlace") > 0,
          .from_removal = std::ranges::count(patterns.strings(), "PostNRepl") > 0};
}

std::string output_name(const NodeSource& source, const Scope& scope, int i) {
  return i >= source.proto.output_size() || source.proto.output(i).empty()
             ? ""
             : scope.prefix + clean_utf8(source.proto.output(i));
}

}  // namespace

std::optional<Value*> Scope::look_up(std::string_view name) const {
  if (const auto* found = values.find(name)) return found->value;
  return outer != nullptr ? outer->look_up(name) : std::nullopt;
}

int Scope::version_of(const std::string& domain) const {
  if (domain.empty()) return opset;
  return versions->contains(domain) ? versions->at(domain) : 1;
}

Scope Scope::inner(Graph& target, const NodeInfo& node, const std::string& part) const {
  return {.graph = target,
          .outer = &target == &graph ? this : nullptr,
          .prefix = node.name + "/",
          .path = str_cat(" in ", part, " of op ", quote(node.name), " (", node.type, ")", path),
          .opset = opset,
          .versions = versions,
          .arguments = arguments,
          .callers = callers,
          .module = node.module,
          .whole = &target == &graph ? node.whole : nullptr};
}

Value* Importer::untyped(Scope& scope, const std::string& name) {
  Value& value = scope.graph.add_weight(scope.prefix + clean_utf8(name), make_constant(integer_scalar(0)));
  value.typed = false;
  return &value;
}

Value* Importer::require_value(Scope& scope, const std::string& name, const std::string& reader) {
  if (const auto value = scope.look_up(name)) return *value;
  findings_.add(
      {reader + scope.path, "reads the tensor " + quote(name) + ", which nothing defines", "export the model again"});
  return untyped(scope, name);
}

const onnx::FunctionProto* Importer::function_called_by(const onnx::NodeProto& proto) const {
  if (functions_.empty()) return nullptr;
  const auto found =
      functions_.find(function_key(proto.domain(), proto.op_type(), newer_field(proto, kNodeOverloadField)));
  return found == functions_.end() ? nullptr : found->second;
}

// A few functions that call each other can stand for billions of ops, so they are counted before any is inlined.
std::size_t Importer::expanded_size(const NodeProtos& nodes, int depth) {
  std::size_t size = 0;
  for (const onnx::NodeProto& node : nodes) {
    check_limits(++size, depth);
    for (const AttributeProto& attribute : node.attribute()) size += expanded_size(attribute.g().node(), depth + 1);
    const onnx::FunctionProto* function = function_called_by(node);
    if (function == nullptr) continue;
    if (!function_sizes_.contains(function))
      function_sizes_.emplace(function, expanded_size(function->node(), depth + 1));
    size += function_sizes_[function];
  }
  check_limits(size, 0);
  return size;
}

void Importer::import_weights(const onnx::GraphProto& graph, Scope& scope) {
  const auto add = [&](const std::string& name, const auto& weight) {
    try {
      scope.values[name] = &scope.graph.add_weight(scope.prefix + clean_utf8(name), tensors_.read(weight));
    } catch (const InputError& error) {
      findings_.add(error, scope.path);
      scope.values[name] = untyped(scope, name);
    }
  };
  for (const auto& weight : graph.initializer()) add(weight.name(), weight);
  for (const auto& weight : graph.sparse_initializer()) add(weight.values().name(), weight);
}

void Importer::import_nodes(const NodeProtos& nodes, Scope& scope) {
  check_limits(nodes_read_, depth_);
  bool reordered = false;
  const auto order = dependencies_.sorted(nodes, scope.path, reordered);
  if (reordered) findings_.warn(str_cat("the nodes", scope.path, " are out of order, and were sorted"));
  ++depth_;
  for (const onnx::NodeProto* proto : order) {
    InterruptScope::stop_if_asked();
    check_limits(++nodes_read_, 0);
    Values results;
    try {
      results = import_node(*proto, scope);
    } catch (const ImportLimitError&) {
      throw;
    } catch (const InputError& error) {
      findings_.add(error, scope.path);
    }
    results.resize(proto->output_size());
    for (int i = 0; i < proto->output_size(); ++i)
      if (const std::string& name = proto->output(i); !name.empty())
        scope.values[name] = results[i] != nullptr ? bound_values(results[i], scope) : untyped(scope, name);
  }
  --depth_;
}

Values Importer::import_node(const onnx::NodeProto& proto, Scope& scope) {
  const std::string type = clean_utf8(proto.op_type()),
                    domain = is_onnx_domain(proto.domain()) ? "" : clean_utf8(proto.domain());
  // A node without a name is known by its first result, which is as stable from export to export as anything is.
  const std::string& label = !proto.name().empty() || proto.output().empty() ? proto.name() : proto.output(0);
  const std::string name = scope.prefix + (label.empty() ? type : clean_utf8(label));
  NodeSource source{proto,
                    {.name = name,
                     .type = type,
                     .domain = domain,
                     .opset = scope.version_of(domain),
                     .sources = {name},
                     .module = module_path(proto),
                     .location = source_location(proto),
                     .whole = scope.whole}};
  source.info.sources.insert(source.info.sources.end(), scope.callers.begin(), scope.callers.end());
  if (type.empty()) throw InputError({.what = "the op " + quote(name) + " has no type"});
  source.inputs.reserve(proto.input_size());
  for (const std::string& input : proto.input()) {
    const std::optional<Value*> value = input.empty() ? std::optional<Value*>(nullptr) : scope.look_up(input);
    source.inputs.push_back(value ? *value : require_value(scope, input, Node{source.info}.describe()));
  }
  // An exporter that folds a normalisation into a convolution loses its module, but the weight still has the name.
  if (const Value* weight = source.inputs.size() > 1 ? source.inputs[1] : nullptr;
      source.info.module.empty() && weight != nullptr && weight->is_weight() && weight->name.ends_with(".weight"))
    source.info.module = weight->name.substr(0, weight->name.rfind('.'));
  if (source.info.module.empty()) source.info.module = scope.module;
  for (const AttributeProto& attribute : proto.attribute()) {
    if (attribute.name() == kExcludedPatterns) {
      source.info.exemptions = exemptions_in(attribute);
      continue;
    }
    const std::string& reference = attribute.ref_attr_name();
    if (reference.empty()) source.attributes[attribute.name()] = &attribute;
    if (!reference.empty() && scope.arguments != nullptr && scope.arguments->contains(reference))
      source.attributes[attribute.name()] = scope.arguments->at(reference);
  }

  for (const OpDef* def : options_.custom_ops)
    if (def->domain == domain && def->name == type) return import_op(source, scope, def);
  if (const onnx::FunctionProto* function = function_called_by(proto)) return inline_function(*function, source, scope);

  // ONNX's own structure: what is no op of ours, or decides which ops there are.
  using Reader = Values (Importer::*)(NodeSource&, Scope&);
  static const std::map<std::string_view, Reader> kStructure{{"Constant", &Importer::import_constant},
                                                             {"If", &Importer::import_if},
                                                             {"Loop", &Importer::import_loop},
                                                             {"Scan", &Importer::import_scan},
                                                             {"SequenceMap", &Importer::import_sequence_map}};
  const bool typed = all_typed(source.inputs);
  if (domain.empty() && typed) {
    if (const auto reader = kStructure.find(type); reader != kStructure.end())
      return (this->*reader->second)(source, scope);
    if (Value* result = import_optional(source, scope)) return {result};
    if (Value* result = import_static_op(source, scope)) return {result};
  }
  const OpDef* def = definition_of(source);
  source.info.def = def;
  if (def != nullptr && def->is_composite() && typed) return import_composite(source, scope);
  if (def != nullptr && def->is_training && typed) {
    read_attributes(source);
    if (const Node node{source.info, source.inputs}; def->is_training(node)) {
      findings_.warn(str_cat("the model has ", type, " in training mode; was it exported in evaluation mode?"));
      return import_composite(source, scope);
    }
  }
  if (def == nullptr || def->control) attach_untyped_bodies(source, scope);
  return import_op(source, scope, def);
}

// Null, and noted as unknown, unless we implement the op in its version and with its attributes.
const OpDef* Importer::definition_of(NodeSource& source) {
  NodeInfo& info = source.info;
  const OpDef* def = find_op_def(info.domain, info.type, info.opset);
  const auto unknown = [&](const std::string& detail) {
    findings_.add_unknown_op(qualified_op_name(info.domain, info.type) + detail, info.name);
    return nullptr;
  };
  if (def == nullptr || def->is(kQuantisedForm)) return unknown("");
  if (info.opset < def->since) {
    if (!info.domain.empty() || def->is_composite()) return unknown(str_cat(" of version ", info.opset));
    // Runtimes took the later ops before the standard did.
    if (def->since <= 10)
      Node{info}.unsupported(str_cat("is supported from opset ", def->since, ", and the model has ", info.opset),
                             "export with a newer opset");
    info.opset = def->since;
  }
  for (const auto& [name, attribute] : source.attributes)
    if (!def->takes_attribute(name)) return unknown(" with the attribute " + quote(name));
  for (const int input : def->roles.fused)
    if (input < std::ssize(source.inputs)) Node{info}.fail(str_cat("takes ", plural(input, "input")));
  return def;
}

void Importer::read_attributes(NodeSource& source) {
  // Graphs are read by the ops that have them.
  for (const auto& [name, proto] : source.attributes)
    if (auto value = read_attribute(*proto, tensors_)) source.info.attributes[clean_utf8(name)] = *std::move(value);
}

Values Importer::import_op(NodeSource& source, Scope& scope, const OpDef* def) {
  if (def != nullptr) read_attributes(source);
  if (def != nullptr && has_placeholders()) refuse_sequences(source.inputs, Node{source.info}.describe());
  source.info.def = def;
  while (source.info.bodies.empty() && !source.inputs.empty() && source.inputs.back() == nullptr)
    source.inputs.pop_back();
  std::vector<std::string> names;
  for (int i = 0; i < source.proto.output_size(); ++i) names.push_back(output_name(source, scope, i));
  while (names.size() > 1 && names.back().empty()) names.pop_back();
  Node& node = scope.graph.add_node(std::move(source.info), std::move(source.inputs), names);
  if (def != nullptr && all_typed(node.inputs)) {
    bound_sizes(node);
    infer_outputs(node);
    return has_constant_size(node) ? evaluated(node, scope) : node.outputs;
  }
  // What the model declares lets the ops downstream be checked and counted.
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto declared = scope.prefix.empty() && options_.tolerate_unknown_ops
                              ? declared_type(source.proto.output(static_cast<int>(i)))
                              : std::nullopt;
    node.outputs[i]->typed = declared.has_value() && def == nullptr;
    if (node.outputs[i]->typed) node.outputs[i]->type = *declared;
  }
  return node.outputs;
}

// Puts weights in the place of a node.
Values Importer::evaluated(Node& node, Scope& scope) {
  const std::vector<Tensor> tensors = evaluate_now(node);
  const Values results = node.outputs;
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i]->type = tensors[i].type();
    results[i]->constant = make_constant(tensors[i]);
    results[i]->is_generated = true;
    results[i]->is_bounded = false;
  }
  scope.graph.remove(node);
  return results;
}

Values Importer::import_constant(NodeSource& source, Scope& scope) {
  const auto add = [&](ConstantPtr constant) {
    return Values{&scope.graph.add_weight(output_name(source, scope, 0), std::move(constant))};
  };
  if (source.attributes.contains("value")) return add(tensors_.read(source.attributes["value"]->t()));
  if (source.attributes.contains("sparse_value"))
    return add(tensors_.read(source.attributes["sparse_value"]->sparse_tensor()));
  read_attributes(source);
  const Node node{source.info};
  if (node.has("value_int")) return add(make_constant(integer_scalar(node.integer("value_int"))));
  if (node.has("value_ints")) return add(make_constant(integer_tensor(node.integers("value_ints"))));
  if (node.has("value_float"))
    return add(make_constant(Tensor({DataType::kFloat32, {}}, std::vector<double>{node.real("value_float", 0)})));
  if (!node.has("value_floats")) node.unsupported("only constants of numbers are supported");
  const std::vector<float> values = node.reals("value_floats");
  return add(make_constant(
      Tensor({DataType::kFloat32, {std::ssize(values)}}, std::vector<double>(values.begin(), values.end()))));
}

Values Importer::inline_function(const onnx::FunctionProto& function, NodeSource& source, Scope& scope) {
  if (std::ssize(source.inputs) > function.input_size() || source.proto.output_size() > function.output_size())
    Node{source.info}.fail("has more inputs or outputs than its function");
  for (const std::string& field : newer_fields(function, kFunctionDefaultsField))
    if (AttributeProto& fallback = default_attributes_.emplace_back(); fallback.ParseFromString(field))
      source.attributes.emplace(fallback.name(), &fallback);
  Scope body = scope.inner(scope.graph, source.info, "the function");
  body.outer = nullptr;
  body.arguments = &source.attributes;
  body.callers.push_front(source.info.name);
  DomainVersions versions = *scope.versions;
  body.versions = &versions;
  if (const auto opset = read_opsets(function.opset_import(), versions))
    body.opset = static_cast<int>(std::clamp<std::int64_t>(*opset, 1, kNewestOpset));
  for (int i = 0; i < function.input_size(); ++i)
    body.values[function.input(i)] = i < std::ssize(source.inputs) ? source.inputs[i] : nullptr;

  import_nodes(function.node(), body);
  Values results;
  for (const std::string& output : function.output()) results.push_back(require_value(body, output, "the output"));
  return results;
}

Values Importer::import_composite(NodeSource& source, Scope& scope) {
  read_attributes(source);
  while (!source.inputs.empty() && source.inputs.back() == nullptr) source.inputs.pop_back();
  Node node{source.info, source.inputs};
  refuse_sequences(source.inputs, node.describe());
  Value wanted;
  for (const std::string& name : source.proto.output()) node.outputs.push_back(name.empty() ? nullptr : &wanted);
  const std::size_t first_new_id = scope.graph.value_ids();
  const Values results = write_out(node, scope.graph);
  for (std::size_t i = 0; i < results.size(); ++i) {
    // So that anchors, bounds and verify know the result by its name in the model.
    const bool is_own = results[i] != nullptr && results[i]->id >= first_new_id;
    if (is_own && node.has_output(i)) scope.graph.rename(*results[i], output_name(source, scope, static_cast<int>(i)));
  }
  return results;
}

}  // namespace tilecheck
