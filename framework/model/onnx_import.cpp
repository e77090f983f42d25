#include <algorithm>

#include "core/elements.h"
#include "core/files.h"
#include "core/format.h"
#include "core/text.h"
#include "graph/op_def.h"
#include "model/onnx_importer.h"

namespace tilecheck {
namespace {

constexpr int kNewestIrVersion = 11;
constexpr int kFunctionOverloadField = 13;
constexpr std::size_t kMostProblemsListed = 30;

using Dimension = onnx::TensorShapeProto::Dimension;

bool is_fixed(const Dimension& dim) { return dim.has_dim_value() && dim.dim_value() >= 0; }

std::string declared_shape(const onnx::TensorShapeProto& shape) {
  std::vector<std::string> dims;
  for (const Dimension& dim : shape.dim())
    dims.push_back(is_fixed(dim) ? str_cat(dim.dim_value()) : dim.dim_param().empty() ? "?" : dim.dim_param());
  return "[" + clean_utf8(join(dims, ",")) + "]";
}

DeclaredInputs inputs_of(const onnx::GraphProto& graph) {
  std::set<std::string> weights;
  for (const auto& weight : graph.initializer()) weights.insert(weight.name());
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

Importer::Importer(const Model& model, const ImportOptions& options)
    : model_(model), options_(options), tensors_(model), dims_(options.dims) {
  parse_onnx(model, proto_);
  for (const auto& function : proto_.functions())
    functions_[function_key(function.domain(), function.name(), newer_field(function, kFunctionOverloadField))] =
        &function;
  for (const auto* list : {&proto_.graph().value_info(), &proto_.graph().output()})
    for (const auto& value : *list) declared_types_[value.name()] = &value.type();
}

Imported Importer::run() {
  result_.graph.name = clean_utf8(proto_.graph().name());
  try {
    read_versions();
    expanded_size(proto_.graph().node(), 0);
    Scope scope{.graph = result_.graph, .opset = result_.graph.opset};
    import_inputs(scope);
    import_weights(proto_.graph(), scope);
    import_nodes(proto_.graph().node(), scope);
    import_outputs(scope);
  } catch (const InputError& error) {
    report(error.problem());
  }
  throw_problems();
  return std::move(result_);
}

void Importer::read_versions() {
  std::int64_t opset = proto_.ir_version() < 3 ? 1 : kNewestOpset;  // A model of custom ops alone names none.
  for (const auto& entry : proto_.opset_import())
    if (is_onnx_domain(entry.domain())) opset = entry.version();
  if (opset < 1 || opset > kNewestOpset)
    throw InputError({.what = str_cat("opset ", opset, " is not supported"),
                      .fix = str_cat("export with an opset from 6 to ", kNewestOpset)});
  result_.graph.opset = static_cast<int>(opset);
  if (proto_.ir_version() > kNewestIrVersion)
    result_.warnings.push_back(str_cat("the model has IR version ", proto_.ir_version(), ", which is newer than ",
                                       kNewestIrVersion, "; all that it uses is understood"));
}

void Importer::import_inputs(Scope& scope) {
  const DeclaredInputs names = inputs_of(proto_.graph());
  std::set<std::string> declared_dims, open;
  std::vector<const onnx::ValueInfoProto*> fed;
  for (const auto& input : proto_.graph().input()) {
    if (std::ranges::count(names.fed, clean_utf8(input.name())) == 0) continue;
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
      report({.what = "the model has no open dimension " + quote(name),
              .fix = declared_dims.empty() ? "drop it: no dimension has a name"
                                           : suggest(name, {declared_dims.begin(), declared_dims.end()})});
  for (const auto& [name, shape] : options_.shapes)
    if (std::ranges::count(names.fed, name) == 0)
      report({.what = "the model has no input " + quote(name), .fix = suggest(name, names.fed)});
  for (const onnx::ValueInfoProto* input : fed) import_input(*input, scope, open);
  if (!open.empty())
    report({.what = "it has open dimensions, and shapes must be static", .fix = "bind them with " + join(open, " ")});
}

// Adds to `open` the flag that would bind each dimension that is still open.
void Importer::import_input(const onnx::ValueInfoProto& input, Scope& scope, std::set<std::string>& open) {
  const std::string name = clean_utf8(input.name()), where = "input " + quote(name);
  if (scope.values.contains(input.name())) return report({where, "is declared twice"});
  Value& value = *(scope.values[input.name()] = &scope.graph.add_input(name, {}));
  value.typed = false;
  if (!input.type().has_tensor_type())
    return report({where, "is not a tensor; sequences, maps and optionals are not supported"});
  const auto& declared = input.type().tensor_type();
  const auto dtype = data_type_from_onnx(declared.elem_type());
  if (!dtype) return report({.what = "the element type " + onnx_type_name(declared.elem_type()) + " is not supported"});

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
      return report(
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
  if (const auto problem = shape_problem(shape)) return report({where, *problem});
  value.type = {*dtype, shape};
  value.typed = true;
}

void Importer::import_outputs(Scope& scope) {
  if (proto_.graph().output().empty()) report({.what = "the graph has no output"});
  std::set<std::string> added;
  for (const auto& output : proto_.graph().output())
    if (added.insert(output.name()).second)
      scope.graph.add_output(clean_utf8(output.name()), *require_value(scope, output.name(), "the graph's output"));
  for (const Output& output : scope.graph.outputs()) refuse_sequences({output.value}, "output " + quote(output.name));
  for (const std::string& name : options_.extra_outputs) {
    if (Value* value = scope.find(name)) {
      if (added.insert(name).second) scope.graph.add_output(name, *value);
      continue;
    }
    std::vector<std::string> known;
    for (const Value* value : scope.graph.values()) known.push_back(value->name);
    report({.what = "the anchor " + quote(name) + " is not a tensor of the model", .fix = suggest(name, known)});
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

void Importer::report(const Problem& problem, const std::string& path) {
  const Problem located{problem.where.empty() ? "" : problem.where + path, problem.what, problem.fix};
  const auto same = [&](const Problem& other) { return other.where == located.where && other.what == located.what; };
  if (problems_.size() <= kMostProblemsListed && std::ranges::none_of(problems_, same)) problems_.push_back(located);
}

void Importer::throw_problems() {
  std::vector<std::string> types;
  for (const auto& [type, nodes] : unsupported_)
    types.push_back(str_cat(type, " (", quote(nodes.front()),
                            nodes.size() > 1 ? str_cat(" and ", nodes.size() - 1, " more") : "", ")"));
  if (!types.empty() && options_.tolerate_unknown_ops)
    result_.warnings.push_back("not supported, and so not counted: " + join(types, ", "));
  if (!types.empty() && !options_.tolerate_unknown_ops)
    problems_.insert(problems_.begin(),
                     {.what = "unsupported ops: " + join(types, ", "),
                      .fix = "add them with --plugin, use a driver, or count the rest with --device none"});
  if (problems_.empty()) return;
  const std::string origin = origin_of(model_);
  if (const Problem& only = problems_.front(); problems_.size() == 1)
    throw CompileError({only.where.empty() ? origin : origin + ": " + only.where, only.what, only.fix});
  std::string text = problems_.size() > kMostProblemsListed ? "has many problems; the first are:"
                                                            : "has " + plural(std::ssize(problems_), "problem") + ":";
  for (const Problem& problem : problems_) text += "\n- " + std::string(Error(problem).what());
  throw CompileError({.where = origin, .what = text});
}

Imported import_onnx(const Model& model, const ImportOptions& options) { return Importer(model, options).run(); }

DeclaredInputs declared_inputs(const Model& model) {
  onnx::ModelProto proto;
  parse_onnx(model, proto);
  return inputs_of(proto.graph());
}

}  // namespace tilecheck
