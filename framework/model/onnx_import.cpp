#include <algorithm>
#include <utility>

#include "core/elements.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "model/initializers.h"
#include "model/modules.h"
#include "model/onnx_dead_code.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

constexpr int kNewestIrVersion = 13;
// ONNX makes about three opsets a year, so a number above this is a mistake.
constexpr int kLargestLikelyOpset = 99;
constexpr int kFunctionOverloadField = 13;

using Dimension = onnx::TensorShapeProto::Dimension;

// Protobuf's own blocks stop growing at 8 KiB, which scatters a large model over the heap.
google::protobuf::ArenaOptions large_blocks() {
  google::protobuf::ArenaOptions options;
  options.max_block_size = 8 << 20;
  options.block_alloc = [](std::size_t size) { return huge_page_memory()->allocate(size); };
  options.block_dealloc = [](void* block, std::size_t size) { huge_page_memory()->deallocate(block, size); };
  return options;
}

DeclaredInputs inputs_of(const onnx::GraphProto& graph) {
  std::set<std::string> weights;
  for (const auto& weight : graph.initializer()) weights.insert(weight.name());
  for (const auto& weight : graph.sparse_initializer()) weights.insert(weight.values().name());
  DeclaredInputs inputs;
  for (const auto& input : graph.input())
    (weights.contains(input.name()) ? inputs.stored : inputs.fed).push_back(clean_utf8(input.name()));
  for (const auto& input : graph.input())
    for (const auto& dim : input.type().tensor_type().shape().dim())
      if (!dim.dim_param().empty()) inputs.dims.push_back(dim.dim_param());
  return inputs;
}

}  // namespace

std::string function_key(const std::string& domain, const std::string& name, const std::string& overload) {
  return str_cat(is_onnx_domain(domain) ? "" : domain, '\0', name, '\0', overload);
}

std::optional<std::int64_t> read_opsets(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports,
                                        DomainVersions& versions) {
  std::optional<std::int64_t> standard;
  for (const auto& entry : imports) {
    if (is_onnx_domain(entry.domain())) {
      standard = entry.version();
    } else {
      versions[clean_utf8(entry.domain())] = static_cast<int>(std::clamp<std::int64_t>(entry.version(), 1, kAnyNumber));
    }
  }
  return standard;
}

Importer::Importer(const Model& model, const ImportOptions& options)
    : model_(model),
      options_(options),
      arena_(large_blocks()),
      proto_(*google::protobuf::Arena::CreateMessage<onnx::ModelProto>(&arena_)),
      tensors_(model),
      dims_(options.dims) {
  parse_onnx(model, proto_);
  replace_initializers(*proto_.mutable_graph(), options.initializers);
  for (const auto& function : proto_.functions())
    functions_[function_key(function.domain(), function.name(), newer_field(function, kFunctionOverloadField))] =
        &function;
  if (!options.tolerate_unknown_ops) return;
  for (const auto* list : {&proto_.graph().value_info(), &proto_.graph().output()})
    for (const auto& value : *list) declared_types_[value.name()] = &value.type();
}

Imported Importer::run() {
  result_.graph.name = clean_utf8(proto_.graph().name());
  try {
    read_versions();
    expanded_size(proto_.graph().node(), 0);
    const int nodes = proto_.graph().node_size(), values = nodes + proto_.graph().initializer_size();
    result_.graph.reserve_names(nodes + values);
    Scope scope{.graph = result_.graph, .opset = result_.graph.opset, .versions = &versions_};
    scope.values.reserve(values);
    import_inputs(scope);
    import_weights(proto_.graph(), scope);
    import_nodes(proto_.graph().node(), scope);
    import_outputs(scope);
    check_bounds();
  } catch (const InputError& error) {
    findings_.add(error, "");
  }
  result_.warnings = findings_.conclude(origin_of(model_), options_.tolerate_unknown_ops);
  find_missing_modules(result_.graph);
  return std::move(result_);
}

bool Importer::drop_dead_code() {
  if (remove_dead_nodes(proto_, options_.extra_outputs) == 0) return false;
  findings_.warn("the ops and weights that no output needs were left out, as some of the model is not supported");
  return true;
}

void Importer::read_versions() {
  // A model of custom ops alone names no version of ONNX's.
  const std::int64_t opset =
      read_opsets(proto_.opset_import(), versions_).value_or(proto_.ir_version() < 3 ? 1 : kNewestOpset);
  if (opset < 1 || opset > kLargestLikelyOpset)
    throw UnsupportedError({.what = str_cat("opset ", opset, " is not supported"),
                            .fix = str_cat("export with an opset from 6 to ", kNewestOpset)});
  result_.graph.opset = static_cast<int>(opset);
  // An op that has gained an attribute, an input or a type since then is refused when it is met.
  if (opset > kNewestOpset)
    findings_.warn(str_cat("the model has opset ", opset, ", and its ops are taken to mean what they do in opset ",
                           kNewestOpset, ", the newest that tilecheck knows"));
  if (proto_.ir_version() > kNewestIrVersion)
    findings_.warn(str_cat("the model has IR version ", proto_.ir_version(), ", which is newer than ", kNewestIrVersion,
                           "; all that it uses is understood"));
}

void Importer::import_inputs(Scope& scope) {
  const DeclaredInputs names = inputs_of(proto_.graph());
  const std::set<std::string> fed_names(names.fed.begin(), names.fed.end());
  std::set<std::string> declared_dims, open;
  std::vector<const onnx::ValueInfoProto*> fed;
  for (const auto& input : proto_.graph().input()) {
    if (!fed_names.contains(clean_utf8(input.name()))) continue;
    fed.push_back(&input);
    const auto& dims = input.type().tensor_type().shape().dim();
    const auto given = options_.shapes.find(clean_utf8(input.name()));
    for (int i = 0; i < dims.size(); ++i) {
      if (dims[i].dim_param().empty()) continue;
      declared_dims.insert(dims[i].dim_param());
      if (given != options_.shapes.end() && std::ssize(given->second) == dims.size())
        dims_.emplace(dims[i].dim_param(), given->second[i]);
    }
  }
  for (const auto& [name, size] : options_.dims)
    if (!declared_dims.contains(name))
      findings_.add({.what = "the model has no open dimension " + quote(name),
                     .fix = declared_dims.empty() ? "drop it: no dimension has a name"
                                                  : suggest(name, {declared_dims.begin(), declared_dims.end()})});
  for (const auto& [name, shape] : options_.shapes)
    if (!fed_names.contains(name))
      findings_.add({.what = "the model has no input " + quote(name), .fix = suggest(name, names.fed)});
  for (const onnx::ValueInfoProto* input : fed) import_input(*input, scope, open);
  if (!open.empty())
    findings_.add(
        {.what = "it has open dimensions, and shapes must be static", .fix = "bind them with " + join(open, " ")});
}

// Adds to `open` the flag that would bind each dimension that is still open.
void Importer::import_input(const onnx::ValueInfoProto& input, Scope& scope, std::set<std::string>& open) {
  const std::string name = clean_utf8(input.name()), where = "input " + quote(name);
  if (scope.values.contains(input.name())) return findings_.add({where, "is declared twice"});
  Value& value = *(scope.values[input.name()] = &scope.graph.add_input(name, {}));
  value.typed = false;
  if (!input.type().has_tensor_type())
    return findings_.add({where, "is not a tensor; sequences, maps and optionals are not supported"},
                         Findings::Kind::kUnsupported);
  const auto& declared = input.type().tensor_type();
  const auto dtype = data_type_from_onnx(declared.elem_type());
  if (!dtype)
    return findings_.add({.what = "the element type " + onnx_type_name(declared.elem_type()) + " is not supported"},
                         Findings::Kind::kUnsupported);

  const auto given = options_.shapes.find(name);
  Shape shape;
  if (given != options_.shapes.end()) {
    shape = given->second;
    bool agrees = !declared.has_shape() || std::ssize(shape) == declared.shape().dim_size();
    for (int i = 0; agrees && i < declared.shape().dim_size(); ++i) {
      const Dimension& dim = declared.shape().dim(i);
      agrees = is_fixed(dim)
                   ? dim.dim_value() == shape[i]
                   : !options_.dims.contains(dim.dim_param()) || options_.dims.at(dim.dim_param()) == shape[i];
    }
    if (!agrees)
      return findings_.add(
          {where, str_cat("the shape ", shape_text(shape), " was given, but it is ", declared_shape(declared.shape())),
           "give a shape that agrees with its fixed and bound dimensions"});
  } else {
    for (const Dimension& dim : declared.shape().dim()) {
      if (is_fixed(dim) || dims_.contains(dim.dim_param())) {
        shape.push_back(is_fixed(dim) ? dim.dim_value() : dims_[dim.dim_param()]);
      } else {
        open.insert(
            dim.dim_param().empty()
                ? str_cat("--shape ", name, "=",
                          replace_all(replace_all(replace_all(declared_shape(declared.shape()), ",", "x"), "[", ""),
                                      "]", ""))
                : str_cat("--dim ", clean_utf8(dim.dim_param()), "=N"));
      }
    }
    if (!declared.has_shape()) open.insert(str_cat("--shape ", name, "=AxBxC"));
    if (!declared.has_shape() || std::ssize(shape) != declared.shape().dim_size()) return;
  }
  if (const auto problem = shape_problem(shape)) return findings_.add({where, *problem});
  bound_a_dimension_ =
      bound_a_dimension_ || !declared.has_shape() || !std::ranges::all_of(declared.shape().dim(), is_fixed);
  value.type = {*dtype, shape};
  value.typed = true;
  scope.values[input.name()] = bound_values(&value, scope);
}

void Importer::import_outputs(Scope& scope) {
  if (proto_.graph().output().empty()) findings_.add({.what = "the graph has no output"});
  std::set<std::string> added;
  for (const auto& output : proto_.graph().output())
    if (added.insert(output.name()).second)
      scope.graph.add_output(clean_utf8(output.name()), *require_value(scope, output.name(), "the graph's output"));
  for (const Output& output : scope.graph.outputs()) refuse_sequences({output.value}, "output " + quote(output.name));
  note_empty_binding();
  for (const std::string& name : options_.extra_outputs) {
    if (Value* value = scope.find(name)) {
      if (added.insert(name).second) scope.graph.add_output(name, *value);
      continue;
    }
    std::vector<std::string> known;
    for (const Value* value : scope.graph.values()) known.push_back(value->name);
    findings_.add({.what = "the anchor " + quote(name) + " is not a tensor of the model", .fix = suggest(name, known)});
  }
}

std::optional<TensorType> Importer::declared_type(const std::string& name) const {
  const auto found = declared_types_.find(name);
  if (found == declared_types_.end() || !found->second->tensor_type().has_shape()) return std::nullopt;
  const auto dtype = data_type_from_onnx(found->second->tensor_type().elem_type());
  Shape shape;
  for (const Dimension& dim : found->second->tensor_type().shape().dim())
    shape.push_back(is_fixed(dim) ? dim.dim_value() : dims_.contains(dim.dim_param()) ? dims_.at(dim.dim_param()) : -1);
  return dtype && !shape_problem(shape) ? std::optional(TensorType{*dtype, shape}) : std::nullopt;
}

void Importer::note_empty_binding() {
  const Graph& graph = result_.graph;
  const auto is_empty = [](const Output& output) { return output.value->typed && output.value->type.elements() == 0; };
  if (!bound_a_dimension_ || graph.outputs().empty() || !std::ranges::all_of(graph.outputs(), is_empty)) return;
  const Output& first = graph.outputs().front();
  result_.empty_binding = {
      origin_of(model_),
      str_cat("with these shapes every output is empty: ", quote(first.name), " is ", first.value->type),
      "bind its open dimensions to sizes that leave it something to compute"};
}

Findings Importer::attempt(const std::string& path, const std::function<void()>& step) {
  Findings outer = std::exchange(findings_, {});
  const int depth = depth_;
  try {
    step();
  } catch (const ImportLimitError&) {
    findings_ = std::move(outer);
    throw;
  } catch (const InputError& error) {
    findings_.add(error, path);
  }
  depth_ = depth;
  return std::exchange(findings_, std::move(outer));
}

// Dead code is looked for only when it matters, so that the report of any other model shows a pass removing it.
Imported import_onnx(const Model& model, const ImportOptions& options) {
  const auto without_dead_code = [&]() -> std::optional<Imported> {
    Importer live(model, options);
    return live.drop_dead_code() ? std::optional(live.run()) : std::nullopt;
  };
  Importer whole(model, options);
  std::optional<Imported> imported;
  try {
    imported = whole.run();
  } catch (const UnsupportedError&) {
    imported = without_dead_code();
    if (!imported) throw;
    return *std::move(imported);
  }
  if (auto live = whole.met_unsupported() ? without_dead_code() : std::nullopt) return *std::move(live);
  return *std::move(imported);
}

DeclaredInputs declared_inputs(const Model& model) {
  onnx::ModelProto proto;
  parse_onnx(model, proto);
  return inputs_of(proto.graph());
}

}  // namespace tilecheck
